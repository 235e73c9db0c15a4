"""Documents as people keep them: text, PDF, Word, web pages, e-books, XML, Markdown, mail and newswire."""
