import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.core.decoding import decode

TEXTS = [
    "",
    "é",
    "x = '✓'\n",
    "┌──┐\n│▲▼│\n└──┘\n" * 300,
    "# coding: latin-1\nname = 'José'\n",
    '<meta charset="gbk">中文\n',
    "const letters = /[À-ÖØ-öø-ÿ]/;\n",
    "\x1b[31mfailed\x1b[0m ✗\n",
    "这是服务器的配置文件。\n" * 2000,
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_unicode_files_are_read_exactly(text, encoding):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_any_valid_utf8_is_read_as_utf8(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("text", ["café", "# año\n", "price = '£5'  # São João\n", "“quoted” – 5 €\n"])
def test_western_files_keep_their_letters(text):
    assert decode(text.encode("cp1252")) == text


def test_big_endian_utf16():
    assert decode("\ufeffflask\n".encode("utf-16-be")) == "flask\n"


def test_another_legacy_encoding_keeps_its_ascii():
    assert "PORT = 80\n" in decode("# 設定、ポート\nPORT = 80\n".encode("shift_jis"))


def test_every_line_end_becomes_a_newline():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


@pytest.mark.parametrize(
    "data", [random.Random(1).randbytes(25_000), bytes(range(1, 256)) * 100, b"\0" * 64], ids=range(3)
)
def test_binary_data_is_not_text(data):
    assert decode(data) is None


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('# coding: cp1251\nGREETING = "Привет"\n', "cp1251"),
        ('#!/usr/bin/env python\n# -*- coding: shift_jis -*-\nTITLE = "表"\n', "shift_jis"),
        ("# encoding: euc-kr\nputs '안녕'\n", "euc_kr"),
        ('<?xml version="1.0" encoding="ISO-8859-2"?>\n<city>Łódź</city>\n', "iso8859_2"),
        ('<meta charset="gbk">中文\n', "gbk"),
        ('@charset "windows-1253";\n/* Ελλάδα */\n', "cp1253"),
        ("# coding: utf-8\nname = 'José'\n", "cp1252"),
        ("# coding: nonsense\nname = 'José'\n", "cp1252"),
        ("open(path, encoding='utf-16')  # José\n", "cp1252"),
    ],
)
def test_a_declared_encoding_is_honoured_where_it_fits(text, encoding):
    assert decode(text.encode(encoding)) == text
