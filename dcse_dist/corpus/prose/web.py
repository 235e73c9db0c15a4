"""The article of a web page, by Trafilatura."""

import warnings

from dcse_dist.corpus.prose.extract import Extract
from dcse_dist.corpus.prose.markup import parse_html, tree_text

_BLOCKS = ("p", "head", "item", "quote", "cell", "div", "list")  # of the tree that Trafilatura gives


def web_article(markup: str) -> Extract:
    with warnings.catch_warnings(action="ignore"):  # of a missing proxy library, for downloads that we never make
        import trafilatura

    config = trafilatura.settings.use_config()
    config["DEFAULT"]["MIN_EXTRACTED_SIZE"] = "1"  # below it, a short article is replaced by the whole page
    stated = {"original_date": True, "extensive_search": False}  # no date is guessed from the text
    article = trafilatura.bare_extraction(
        parse_html(markup), include_comments=False, with_metadata=True, date_extraction_params=stated, config=config
    )
    if not isinstance(article, trafilatura.settings.Document):
        return Extract("")
    text = tree_text(article.body, lambda node: node.tag in _BLOCKS, lambda node: False)
    return Extract(text, article.title, article.author, article.date)
