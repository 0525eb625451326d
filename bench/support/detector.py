"""The steps of bench/detector.js that need Python. Each reads one JSON request and prints one JSON answer."""

import codecs
import html
import importlib
import json
import random
import re
import sys
import time
import unicodedata
from base64 import b64decode, b64encode
from pathlib import Path

LENGTHS = [100, 400, 2000]
WESTERN = ["eng", "fra", "deu_1996", "spa", "por_PT", "ita", "nld", "swe", "dan", "fin"]
# By declaration: what the README and the docs of chardet 5.2.0 name for its language, and Python can encode.
ENCODINGS = {
    "rus": ["koi8-r", "mac-cyrillic", "ibm855", "ibm866", "iso-8859-5", "windows-1251"],
    "bul": ["iso-8859-5", "windows-1251"],
    "ell_monotonic": ["iso-8859-7", "windows-1253"],
    "heb": ["iso-8859-8", "windows-1255"],
    "tha": ["tis-620"],
    "tur": [],
    "hun": ["iso-8859-2", "windows-1250"],
    "jpn": ["euc-jp", "shift_jis", "cp932", "iso-2022-jp"],
    "kor": ["euc-kr", "iso-2022-kr", "johab"],
    "cmn_hans": ["gb2312", "gb18030", "hz-gb-2312"],
    "cmn_hant": ["big5"],
    **{name: ["iso-8859-1", "windows-1252", "mac-roman"] for name in WESTERN},
}
VISUAL_HEBREW = "iso-8859-8"
PLAIN = dict(zip("\u2010\u2013\u2014\u2018\u2019\u201c\u201d\u201e", "---''\"\"\""))


def samples(declarations, tests, passages, seed, files=None):
    return [*cut_passages(Path(declarations), passages, seed), *sample_files(Path(tests), files, seed)]


def cut_passages(folder, count, seed):
    """Equal bytes count once: an ASCII passage is the same in many encodings."""
    codecs.register_error("plain", lambda error: (PLAIN.get(error.object[error.start], ""), error.start + 1))
    seen = set()
    for name, encodings in ENCODINGS.items():
        page = (folder / f"{name}.html").read_text("utf-8")
        lines = re.findall(r"<(?:p|h\d)>(.*?)</", page, re.DOTALL)
        text = unicodedata.normalize("NFC", html.unescape("\n".join(lines)))
        for length in LENGTHS:
            starts = range(len(text) - length)
            for start in random.Random(f"{seed} {name} {length}").sample(starts, min(count, len(starts))):
                for encoding in ["utf-8", *encodings]:
                    passage = text[start : start + length]
                    if encoding == VISUAL_HEBREW:
                        passage = "\n".join(line[::-1] for line in passage.split("\n"))
                    data = passage.encode(encoding, "plain")
                    if data not in seen:
                        seen.add(data)
                        yield sample("Declaration", f"{length} characters", f"{name} in {encoding}", encoding, data)


def sample_files(tests, count, seed):
    if not any(path.is_file() for path in tests.glob("*/*")):
        sys.exit(f"{tests} has no sample files. Name the unpacked source distribution as the original.")
    for folder in sorted(path for path in tests.iterdir() if path.is_dir() and path.name != "__pycache__"):
        encoding = re.sub(r"-[a-z]{5,}$", "", folder.name)
        paths = sorted(path for path in folder.iterdir() if path.is_file())
        random.Random(f"{seed} {folder.name}").shuffle(paths)
        for path in paths[:count]:
            yield sample("Sample files", "whole", folder.name, encoding, path.read_bytes())


def sample(set_name, part, label, encoding, data):
    return {"set": set_name, "part": part, "label": label, "encoding": encoding, "bytes": b64encode(data).decode()}


def guess(root, inputs):
    sys.path.insert(0, root)
    start = time.process_time()
    detect = importlib.import_module("chardet").detect
    import_seconds = time.process_time() - start
    guesses = []
    for data in map(b64decode, inputs):
        start = time.process_time()
        try:
            encoding, raised = detect(data)["encoding"], False
        except Exception:
            encoding, raised = None, True
        guesses.append({"encoding": encoding, "raised": raised, "seconds": time.process_time() - start})
    return {"importSeconds": import_seconds, "guesses": guesses}


def judge(samples, guesses):
    return [
        is_right(b64decode(one["bytes"]), one["encoding"], guessed["encoding"])
        for one, guessed in zip(samples, guesses)
    ]


def is_right(data, true, guessed):
    """Where Python has no codec, only the same name is right. Some files hold bytes that their own encoding lacks."""
    if not isinstance(guessed, str):
        return False
    try:
        return guessed.lower() == true.lower() or data.decode(guessed, "replace") == data.decode(true, "replace")
    except (LookupError, ValueError):
        return False


if __name__ == "__main__":
    # What a package prints must not mix with the answer.
    answer, sys.stdout = sys.stdout, sys.stderr
    step = {"samples": samples, "guess": guess, "judge": judge}[sys.argv[1]]
    json.dump(step(**json.load(sys.stdin.buffer)), answer)
