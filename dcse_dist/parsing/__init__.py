"""From documents to trees and coreference."""
