"""The text layer of a PDF file, by PDFium."""

import re
from typing import Any

from dcse_dist.corpus.limits import UnreadableFile
from dcse_dist.corpus.prose.extract import Extract

_NUMBER_AFTER_WORD = re.compile(r"(?<=[^\s\d])(?: |\r\n)?(\d{1,3}(?:,\d{1,3})*)(?!\d)(\r\n(?=[ ,.;]))?")
_LEAST_LETTERS = 20  # a page; a scan may have a stamp or a page number as text


def load_pdf(path: str) -> Extract:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error):
            raise UnreadableFile("the PDF needs a password; save a copy without one") from None
        raise
    pages, scanned = [], 0
    for page in pdf:
        pages.append(_page_text(page.get_textpage()))
        if sum(map(str.isalpha, pages[-1])) < _LEAST_LETTERS:
            scanned += any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        page.close()
    if 2 * scanned > len(pages) or not any(map(str.strip, pages)):
        raise UnreadableFile("the PDF has no text layer, as a scan has none; run OCR first, for example with ocrmypdf")
    about = pdf.get_metadata_dict()
    date = re.search(r"(\d{4})(\d\d)(\d\d)", about["CreationDate"])
    return Extract("\f".join(pages) + "\f", about["Title"], about["Author"], date and "-".join(date.groups()))


def _page_text(page: Any) -> str:
    """PDFium marks a hyphen at a line's end, and gives a raised number like any other."""
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

    def marked(number: re.Match[str]) -> str:
        places = [FPDFText_GetCharIndexFromTextIndex(page, at) for at in (number.start() - 1, number.start(1))]
        if min(places) < 0:
            return number[0]
        (_, foot, end, top), (start, own_foot, _, own_top) = (page.get_charbox(at, loose=True) for at in places)
        height = top - foot
        is_raised = foot + 0.2 * height < own_foot < top and own_top - own_foot < 0.9 * height
        return f"[{number[1]}]" if is_raised and abs(start - end) < height else number[0]

    text = _NUMBER_AFTER_WORD.sub(marked, page.get_text_range())
    return re.sub("[\x02\ufffe](?:\r\n)?", "-\n", text).replace("\r\n", "\n")
