"""Tiny stanza models, trained on generated sentences and laid out as stanza's download site is."""

import hashlib
import itertools
import json
import random
from pathlib import Path

NOUNS = ["king", "queen", "girl", "boy", "fox", "horse", "key", "door"]
VERBS = {"found": "find", "saw": "see", "took": "take", "followed": "follow", "opened": "open"}
PRONOUNS = ["She", "He"]

Row = tuple[str, str, str, str, int, str]  # word, lemma, upos, xpos, head (from 1), deprel

_SMALL = (
    "--hidden_dim 32 --deep_biaff_hidden_dim 16 --word_emb_dim 16 --tag_emb_dim 8 --num_layers 1 --no_char "
    "--no_pretrain --dropout 0 --word_dropout 0 --word_cutoff 0 --augment_nopunct 0 --optim adam --lr 0.01 "
    "--no_second_optim --max_steps 80 --eval_interval 40 --batch_size 200"
)


def train(folder: Path) -> None:
    """Write a model for each processor to `folder`/en/PROCESSOR/tiny.pt."""
    from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer

    rng = random.Random(0)
    trees = [_tree(rng) for _ in range(200)]
    gold = folder / "gold.conllu"
    gold.write_text("".join(map(_conllu, trees)))
    paragraphs = [trees[start : start + 4] for start in range(0, len(trees), 4)]
    text, labels, mwt = folder / "text.txt", folder / "labels.txt", folder / "mwt.json"
    text.write_text("".join(" ".join(map(_text, each)) + "\n\n" for each in paragraphs))
    labels.write_text("".join("0".join(map(_labels, each)) + "\n\n" for each in paragraphs))
    mwt.write_text(json.dumps([[["didn't", ["did", "n't"]], 1]]))

    def arguments(processor: str, options: str, **files: Path) -> list[str]:
        files["save_dir"] = folder / "en" / processor
        paths = [item for name, path in files.items() for item in (f"--{name}", str(path))]
        return ["--shorthand", "en_tiny", "--save_name", "tiny.pt", "--cpu", *options.split(), *paths]

    data = {"train_file": gold, "eval_file": gold, "output_file": folder / "predicted.conllu"}
    tokenizer.main(
        arguments(
            "tokenize",
            "--lang en --steps 150 --eval_steps 75 --hidden_dim 16 --emb_dim 16 --batch_size 8 --lr0 0.02 "
            "--dropout 0 --unit_dropout 0 --feat_unit_dropout 0",
            txt_file=text,
            label_file=labels,
            dev_txt_file=text,
            dev_label_file=labels,
            mwt_json_file=mwt,
            dev_conll_gold=gold,
            conll_file=data["output_file"],
        )
    )
    mwt_expander.main(arguments("mwt", "--lang en --dict_only", gold_file=gold, **data))
    lemmatizer.main(arguments("lemma", "--dict_only", **data))
    tagger.main(arguments("pos", f"--lang en {_SMALL}", **data))
    parser.main(arguments("depparse", f"--lang en --no_checkpoint {_SMALL}", **data))
    _save_coreference(folder, {row[0] for tree in trees for row in tree})


def index(folder: Path, url: str) -> str:
    """The resources.json of the trained models, for a server of `folder` at `url`."""
    english: dict[str, object] = {"lang_name": "English"}
    for model in folder.glob("en/*/tiny.pt"):
        english[model.parent.name] = {"tiny": {"md5": hashlib.md5(model.read_bytes()).hexdigest()}}
    defaults = dict.fromkeys(["tokenize", "mwt", "pos", "lemma", "depparse"], "tiny")
    english["packages"] = {"default": defaults | {"optional": {"coref": "tiny"}}}
    return json.dumps({"en": english, "url": url + "/{lang}/{filename}"})


def story(sentences: int, seed: int) -> str:
    rng = random.Random(seed)
    return " ".join(_text(_tree(rng)) for _ in range(sentences))


def _tree(rng: random.Random) -> list[Row]:
    pronoun, negated = rng.random() < 0.5, rng.random() < 0.3
    root = 3 - pronoun + 2 * negated
    past, verb = rng.choice(list(VERBS.items()))
    who, what = rng.choice(PRONOUNS if pronoun else NOUNS), rng.choice(NOUNS)
    rows: list[Row] = []
    if pronoun:
        rows += [(who, who.lower(), "PRON", "PRP", root, "nsubj")]
    else:
        rows += [("The", "the", "DET", "DT", 2, "det"), (who, who, "NOUN", "NN", root, "nsubj")]
    if negated:
        rows += [("did", "do", "AUX", "VBD", root, "aux"), ("n't", "not", "PART", "RB", root, "advmod")]
    return [
        *rows,
        (verb, verb, "VERB", "VB", 0, "root") if negated else (past, verb, "VERB", "VBD", 0, "root"),
        ("the", "the", "DET", "DT", root + 2, "det"),
        (what, what, "NOUN", "NN", root, "obj"),
        (".", ".", "PUNCT", ".", root, "punct"),
    ]


def _text(tree: list[Row]) -> str:
    return " ".join(row[0] for row in tree).replace(" n't", "n't").replace(" .", ".")


def _labels(tree: list[Row]) -> str:
    """A digit a character: 1 ends a token, 2 a sentence, 3 a token of several words."""
    tokens = _text(tree).removesuffix(".").split()
    return "0".join("0" * (len(token) - 1) + ("3" if token == "didn't" else "1") for token in tokens) + "2"


def _conllu(tree: list[Row]) -> str:
    lines = [f"# text = {_text(tree)}"]
    for number, (word, lemma, upos, xpos, head, deprel) in enumerate(tree, 1):
        if word == "did":
            lines.append(f"{number}-{number + 1}\tdidn't" + "\t_" * 8)
        features = "Number=Sing" if upos == "NOUN" else "_"
        misc = "SpaceAfter=No" if deprel == "obj" else "_"
        lines.append("\t".join(map(str, [number, word, lemma, upos, xpos, features, head, deprel, "_", misc])))
    return "\n".join(lines) + "\n\n"


def _save_coreference(folder: Path, words: set[str]) -> None:
    """A model that links equal words, in the published one's form: LoRA over a transformer that it names."""
    import torch
    import transformers
    from stanza.models.coref.config import Config
    from stanza.models.coref.model import CorefModel

    torch.manual_seed(0)
    bert = folder / "bert"
    bert.mkdir()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    vocabulary = list(itertools.chain(special, sorted({word.lower() for word in words})))
    (bert / "vocab.txt").write_text("\n".join(vocabulary))
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    encoder = transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes))
    # Blind to place and context, it gives each word one vector, of squared length 16.
    torch.nn.init.zeros_(encoder.embeddings.position_embeddings.weight)
    torch.nn.init.zeros_(encoder.encoder.layer[0].attention.output.dense.weight)
    encoder.save_pretrained(bert)
    transformers.AutoTokenizer.from_pretrained(bert).save_pretrained(bert)

    # The other settings matter only to training.
    settings = dict.fromkeys(Config.__dataclass_fields__, 0) | {
        "device": "cpu",
        "bert_model": str(bert),
        "bert_window_size": 512,
        "tokenizer_kwargs": {},
        "embedding_size": 4,
        "sp_embedding_size": 64,
        "a_scoring_batch_size": 512,
        "hidden_size": 8,
        "n_hidden_layers": 1,
        "rough_k": 5,
        "lora": True,
        "lora_rank": 2,
        "lora_alpha": 2,
        "lora_target_modules": ["query"],
        "lora_modules_to_save": [],
    }
    model = CorefModel(config=Config(**settings), build_optimizers=False)
    # A link scores the two vectors' product less 15.5, which is positive only for equal words.
    torch.nn.init.eye_(model.rough_scorer.bilinear.weight)
    torch.nn.init.zeros_(model.rough_scorer.bilinear.bias)
    torch.nn.init.zeros_(model.a_scorer.out.weight)
    torch.nn.init.constant_(model.a_scorer.out.bias, -15.5)

    # Teach it that a mention is one word long.
    heads = torch.arange(12)
    optimizer = torch.optim.Adam(model.sp.train().parameters(), lr=0.01)
    for _ in range(100):
        scores = model.sp({"sent_id": [0] * 12}, torch.randn(12, 16), heads)
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(scores, torch.stack([heads, heads], dim=1)).backward()
        optimizer.step()
    model.save_weights(str(folder / "en" / "coref" / "tiny.pt"), save_optimizers=False)
