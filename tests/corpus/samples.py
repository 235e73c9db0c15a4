"""Small files in every format, and the checks that hold for whatever a reader yields."""

import io
import json
import random
import re
import tarfile
import zipfile
from itertools import islice, product
from pathlib import Path
from string import ascii_uppercase

import pyarrow as pa
import pyarrow.parquet as pq

from dcse_dist.corpus.document import Document, Rejected
from dcse_dist.corpus.read import ReadOptions, read_file

CASES = Path(__file__).parent / "cases"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
GIGAWORD = """\
<DOC id="NYT_ENG_19940701.0001" type="story" >
<HEADLINE>
FERRY RUNS
AGROUND
</HEADLINE>
<DATELINE>
OSLO (BC-FERRY)
</DATELINE>
<TEXT>
<P>
A ferry of Holm &AMP; Sons ran aground, the well-
known line said.
</P>
<P>
(BEGIN OPTIONAL TRIM)
</P>
<P>
``We were (BEGIN ITALICS)lucky(END
ITALICS),'' the mate said _ twice
ITALICS),'' the mate said _ twice
&MD; at help(AT SIGN)holm.
(STORY CAN END HERE. OPTIONAL MATERIAL FOLLOWS)
</P>
</TEXT>
</DOC>
<DOC id="NYT_ENG_19940701.0002" type="advis" >
<TEXT>
Editors: a photo follows.
</TEXT>
</DOC>
<DOC id="APW19941231.0003" type="story" >
<TEXT>
   The tide rose in the night and lifted the
ferry off the rocks.
   It sailed at dawn.
</TEXT>
</DOC>
"""

# "Ann's dog barked. It slept.": word, lemma, tag, head and label. As in old CoreNLP, stops have no arc.
PARSE = [
    [
        ("Ann", "Ann", "NNP", 3, "poss"),
        ("'s", "'s", "POS", 1, "possessive"),
        ("dog", "dog", "NN", 4, "nsubj"),
        ("barked", "bark", "VBD", 0, "root"),
        (".", ".", ".", None, None),
    ],
    [("It", "it", "PRP", 2, "nsubj"), ("slept", "sleep", "VBD", 0, "root"), (".", ".", ".", None, None)],
]
OFFSETS = [[(0, 3), (3, 5), (6, 9), (10, 16), (16, 17)], [(18, 20), (21, 26), (26, 27)]]
CHAIN = [(1, 1, 4, 3), (2, 1, 2, 1)]  # sentence, start, end, head


def corenlp_json():
    sentences = [
        {
            "tokens": [
                {"word": word, "lemma": lemma, "pos": tag, "characterOffsetBegin": a, "characterOffsetEnd": b}
                for (word, lemma, tag, *_), (a, b) in zip(words, offsets, strict=True)
            ],
            "basicDependencies": [
                {"dep": label if head else "ROOT", "governor": head, "dependent": index}
                for index, (*_, head, label) in enumerate(words, 1)
                if label
            ],
        }
        for words, offsets in zip(PARSE, OFFSETS, strict=True)
    ]
    chain = [{"sentNum": sentence, "startIndex": start, "endIndex": end} for sentence, start, end, _ in CHAIN]
    return {"sentences": sentences, "corefs": {"7": chain}}


def _xml(arcs_tag, arc, chains_tag):
    text = "<sentences>\n"
    for words, offsets in zip(PARSE, OFFSETS, strict=True):
        text += "<sentence><tokens>\n"
        for (word, lemma, tag, *_), (a, b) in zip(words, offsets, strict=True):
            text += (
                f"<token><word>{word}</word><lemma>{lemma}</lemma><POS>{tag}</POS><CharacterOffsetBegin>{a}"
                f"</CharacterOffsetBegin><CharacterOffsetEnd>{b}</CharacterOffsetEnd></token>\n"
            )
        arcs = "".join(arc.format(label, head, i) for i, (*_, head, label) in enumerate(words, 1) if label)
        text += f"</tokens><{arcs_tag}>{arcs}</{arcs_tag.split()[0]}></sentence>\n"
    mention = "<mention><sentence>{}</sentence><start>{}</start><end>{}</end><head>{}</head></mention>"
    mentions = "".join(mention.format(*numbers) for numbers in CHAIN)
    return f"{text}</sentences>\n<{chains_tag}><coreference>{mentions}</coreference></{chains_tag}>\n"


CORENLP_XML = '<?xml version="1.0"?>\n<root><document>{}</document></root>\n'.format(
    _xml(
        'dependencies type="basic-dependencies"',
        '<dep type="{}"><governor idx="{}">a</governor><dependent idx="{}">b</dependent></dep>',
        "coreference",
    )
)
ANNOTATED_DOC = '<DOC id="AFP_ENG_20010203.0004" type="story">\n<TEXT><P>(S (NP a & b))</P></TEXT>{}</DOC>\n'.format(
    _xml(
        "basic-dependencies",
        '<dep type="{}"><governor> {} </governor><dependent>{}</dependent></dep>',
        "coreferences",
    )
)
ANNOTATED_GIGAWORD = f'<FILE id="afp_eng_200102">\n{ANNOTATED_DOC}</FILE>\n'


def conllu(text):
    """Word lines may be written with spaces between the columns."""
    return "".join(line if line.startswith("#") else line.replace(" ", "\t") for line in text.splitlines(keepends=True))


COREFUD = conllu("""\
# newdoc id = dog
# global.Entity = eid-etype-head-other
1-2 Ann's _ _ _ _ _ _ _ _
1 Ann Ann PROPN NNP _ 3 nmod:poss _ Entity=(e1-animal-3(e2-person-1
2 's 's PART POS _ 1 case _ Entity=e2)
3 dog dog NOUN NN _ 4 nsubj _ Entity=e1)
4 barked bark VERB VBD _ 0 root _ SpaceAfter=No
4.1 loudly _ _ _ _ _ _ _ _
5 . . PUNCT . _ 4 punct _ _

# newpar
1 It _ PRON _ _ 2 nsubj _ Entity=(e1-animal-1)
2 slept sleep VERB _ _ 0 root _ _

""")
STANZA = conllu("""\
# sent_id = 0
1 The the DET DT _ 2 det _ start_char=0|end_char=3|coref_chains=start-repr-id0
2 hen hen NOUN NN _ 3 nsubj _ start_char=4|end_char=7|coref_chains=end-repr-id0
3 hid hide VERB VBD _ 0 root _ start_char=8|end_char=11
4 . . PUNCT . _ 3 punct _ start_char=11|end_char=12

# sent_id = 1
1 She she PRON PRP _ 2 nsubj _ coref_chains=unit-id0
2 slept sleep VERB VBD _ 0 root _ _

""")

FILES = {
    "a.sgml": GIGAWORD,
    "b.xml": ANNOTATED_GIGAWORD,
    "c.xml": CORENLP_XML,
    "d.json": json.dumps(corenlp_json(), indent=1),
    "e.conllu": COREFUD,
    "f.conllu": STANZA,
    "g.csv": 'Title\n\nid;date;text;x;y\n1;31/01/2024;"One; ""two""\nthree.";a;b\n2;01/02/2024;Four.;c;d\n',
    "h.tsv": 'text\tx\ty\n"Go," she said.\ta\tb\n"Stay\tc\td\n',
    "i.jsonl": '{"id": 1, "text": "Caf\\u00e9.", "x": "a", "y": "b"}\n{"text": ["A.", "B."], "x": 1}\n',
    "j.txt": "A title\n\nThe first line is wrapped in the middle of\nits sentence. ``Yes,'' she said.\n",
}


def read(folder, content, name="input", **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_file(str(path), ReadOptions(**options)))


def texts(items):
    return [item.text for item in items if isinstance(item, Document)]


def rejects(items):
    return [(item.location, item.reason) for item in items if isinstance(item, Rejected)]


def check_item(item):
    """What later stages rely on."""
    if isinstance(item, Rejected):
        assert (item.location + item.reason).encode()
    if not isinstance(item, Document):
        return
    assert item.name.encode()
    assert item.text.encode()
    paragraphs = item.text.split("\n\n")
    assert all(paragraph and paragraph == " ".join(paragraph.split()) for paragraph in paragraphs)
    assert not item.is_pair or len(paragraphs) == 2
    for sentence in item.sentences or ():
        columns = (sentence.words, sentence.lemmas, sentence.upos, sentence.xpos, sentence.deprels)
        size = len(sentence.heads)
        assert {len(column) for column in (*columns, sentence.entities, sentence.spaces)} == {size}
        assert all("".join(column).encode() is not None for column in columns)
        assert sentence.heads.count(-1) == 1
        for word in range(size):
            for _ in range(size):
                word = sentence.heads[word] if word != -1 else word
            assert word == -1


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def parquet(table, **options):
    packed = io.BytesIO()
    pq.write_table(table, packed, **options)
    return packed.getvalue()


def arrow(table, writer=pa.ipc.new_stream, compression=None):
    packed = io.BytesIO()
    with writer(packed, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as file:
        file.write(table)
    return packed.getvalue()


def xlsx(sheets):
    """`sheets` maps a name to its cells, as {"A1": "text"}. Texts are shared between cells, as Excel does it."""
    strings, files = {}, {}
    for number, cells in enumerate(sheets.values(), 1):
        rows = {}
        for place, value in cells.items():
            kind, value = ("s", strings.setdefault(value, len(strings))) if isinstance(value, str) else ("n", value)
            rows.setdefault(place.lstrip(ascii_uppercase), []).append(f'<c r="{place}" t="{kind}"><v>{value}</v></c>')
        data = "".join(f'<row r="{row}">{"".join(found)}</row>' for row, found in rows.items())
        files[f"xl/worksheets/{number}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def links(kind, targets):
        link = '<Relationship Id="r{}" Type="{}/{}" Target="{}"/>'
        found = "".join(link.format(number, office, kind, target) for number, target in enumerate(targets, 1))
        return f"<Relationships>{found}</Relationships>"

    listed = "".join(f'<sheet name="{name}" sheetId="{at}" r:id="r{at}"/>' for at, name in enumerate(sheets, 1))
    return zipped(
        files
        | {
            "_rels/.rels": links("officeDocument", ["xl/workbook.xml"]),
            "xl/_rels/workbook.xml.rels": links("worksheet", [name.removeprefix("xl/") for name in files]),
            "xl/workbook.xml": f'<workbook xmlns:r="{office}"><sheets>{listed}</sheets></workbook>',
            "xl/sharedStrings.xml": "<sst>{}</sst>".format("".join(f"<si><t>{text}</t></si>" for text in strings)),
        }
    )


def made_up_names(count):
    return ["".join(letters).title() for letters in islice(product("bdfgklmnprst", "aeiou", repeat=2), count)]


def chapters(books, each):
    """For each book, texts that name most of its own eight people, among words that no two texts share."""
    rng, names = random.Random(0), made_up_names(8 * books)

    def chapter(people):
        named = [name for name in rng.sample(people, 7) for _ in range(rng.randint(2, 5))]
        return " ".join(f"w{rng.getrandbits(30)} then {name} left." for name in named)

    return [[chapter(names[8 * book : 8 * book + 8]) for _ in range(each)] for book in range(books)]


def docx(body, parts=()):
    """`body` is WordprocessingML."""
    document = f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document, **dict(parts)})


def epub(chapters, about=""):
    """The files are named against their reading order."""
    names = [f"c{number}" for number in range(len(chapters), 0, -1)]
    items = "".join(f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>' for name in names)
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": f"<package>{about}<manifest>{items}</manifest><spine>{spine}</spine></package>",
        }
        | {f"b/{name}.xhtml": f"<html><body>{text}</body></html>" for name, text in zip(names, chapters, strict=True)}
    )


def pdf(pages, about=""):
    """A page is a list of lines. In one, ^ raises the next character, and a leading ~ sets it all in small type."""

    def drawn(line):
        raised = re.sub(r"\^(.)", r") Tj /F 8 Tf 5 Ts (\1) Tj /F 12 Tf 0 Ts (", line.removeprefix("~"))
        return f"/F {9 if line.startswith('~') else 12} Tf ({raised}) Tj T*"

    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<<{about}>>",
    ]
    for lines in pages:
        content = f"BT 16 TL 70 780 Td {' '.join(map(drawn, lines))} ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 4 0 R>>\n%%EOF".encode()
