"""The English word lists that trees and coreference need."""
