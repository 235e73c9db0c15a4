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
    """Without the notes at its foot, which would break into a sentence. PDFium marks a hyphen at a line's end."""
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

    def box(at: int) -> tuple[float, float, float, float]:
        """Left, foot, right and height."""
        left, foot, right, top = page.get_charbox(max(0, FPDFText_GetCharIndexFromTextIndex(page, at)), loose=True)
        return left, foot, right, top - foot

    text = page.get_text_range()
    pieces, at, notes = [], 0, len(text)
    for number in _NUMBER_AFTER_WORD.finditer(text):
        (_, foot, end, height), (start, own_foot, _, own_height) = box(number.start() - 1), box(number.start(1))
        is_raised = 0.2 * height < own_foot - foot < height and own_height < 0.9 * height and abs(start - end) < height
        if is_raised and number.end() <= notes:
            pieces += [text[at : number.start()], f"[{number[1]}]"]
            at = number.end()
            lines = re.compile(rf"\n{number[1]}\.?\s*(?=[^\d\s])").finditer(text, at, notes)
            notes = next((line.start() for line in lines if box(line.end())[3] < 0.95 * height), notes)
    return re.sub("[\x02\ufffe]\n?", "-\n", "".join([*pieces, text[at:notes]]).replace("\r", ""))
