import html
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tradewind.secrets.redaction import Redactor
from tradewind.secrets.sensitive import secrets_in
from tradewind.secrets.shown import hide, restore


def streamed(redactor, chunks):
    return b"".join(map(redactor.feed, chunks)) + redactor.flush()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.text("ab\n", min_size=3, max_size=6), max_size=6),
    st.lists(st.text("abc\n", max_size=8), max_size=10),
)
def test_a_stream_is_masked_however_it_is_cut(secrets, chunks):
    whole = Redactor(secrets).text("".join(chunks))
    assert streamed(Redactor(secrets), [chunk.encode() for chunk in chunks]).decode() == whole
    assert not any(secret.strip() in whole for secret in secrets if len(secret.strip()) >= 3)


@pytest.mark.parametrize(
    "spell",
    [
        str,
        quote,
        quote_plus,
        json.dumps,
        repr,
        html.escape,
        shlex.quote,
        lambda text: repr(text.encode()),
        lambda text: json.dumps(json.dumps(text)),
    ],
)
def test_escaped_forms(spell):
    secret = "Zq/ \"é'<\\Zq"
    assert "Zq" not in Redactor([secret]).text(spell(secret))


def test_each_line_of_a_secret_and_overlapping_secrets():
    redactor = Redactor(["first line\nsecond line\n", "abcde", "defgh"])
    assert redactor.text("1 first line\n2 second line\nabcdefgh.") == "1 ***\n2 ***\n***."


def test_a_finished_line_is_not_held_back_and_a_copy_learns_alone():
    redactor = Redactor(["hunter2"])
    twin = redactor.copy()
    assert twin.add(["hunter2", "other"]) == ["other"]
    assert (redactor.feed(b"other hun\n"), twin.feed(b"other hun")) == (b"other hun\n", b"*** ")


@pytest.mark.parametrize("cut", [1, 15, 16, 17, 300, 999])
def test_a_long_secret_is_held_back_wherever_it_is_cut(cut):
    secret = "".join(map(str, range(100, 500))).encode()
    chunks = [b"x" * 2000 + secret[:cut], secret[cut:]]
    assert streamed(Redactor([secret.decode()]), chunks) == b"x" * 2000 + b"***"


def test_many_secrets_learnt_while_output_flows():
    redactor, filler = Redactor(), b"x" * 20_000
    for number in range(300):
        redactor.add([f"secret-{number}-end"])
        assert redactor.feed(filler + f"secret-{number}-end secret-0-end\n".encode()) == filler + b"*** ***\n"


def test_sensitive_keys_at_any_depth(here):
    here.configure("[core]\nsensitive_var_conn_names = Pin")
    value = json.dumps(
        {"a": [{"b": json.dumps({"X-Api-Key": 1234})}], "my_pin": "p1n", "u": "db://me:pw%21@h", "c": "x"}
    )
    assert set(secrets_in(value)) == {"1234", "p1n", "pw%21", "pw!"}


@pytest.mark.parametrize(
    ("stored", "edit", "wanted"),
    [
        ('{"token":"t0p",  "a":1}', lambda text: text, '{"token":"t0p",  "a":1}'),
        ('{"token": "t0p", "a": 1}', lambda text: text.replace("1", "2"), '{"token": "t0p", "a": 2}'),
        ('{"token": "t0p"}', lambda text: text.replace("***", "new"), '{"token": "new"}'),
        ("db://me:t0p@old/x", lambda text: text.replace("old", "new"), "db://me:t0p@new/x"),
        (
            '[{"n": 1, "token": "t0p"}, {"n": 2, "token": "two"}]',
            lambda text: json.dumps(json.loads(text)[1:]),
            '[{"n": 2, "token": "two"}]',
        ),
    ],
)
def test_saving_what_was_shown_keeps_the_secret(stored, edit, wanted):
    assert "t0p" not in hide(stored)
    assert restore(edit(hide(stored)), stored) == wanted


@pytest.mark.parametrize("width", range(3, 40))
def test_a_secret_that_is_wrapped_over_lines(width):
    secret = "KELP9931ZEBRA4417OTTER"
    text = f"the key is {secret} today"
    lines = [text[start : start + width] + "\n" for start in range(0, len(text), width)]
    assert Redactor([secret]).text("".join(lines)).replace("\n", "") == "the key is *** today"
    stream = Redactor([secret])
    output = b"".join([*(stream.feed(line.encode()) for line in lines), stream.flush()]).decode()
    assert output.replace("\n", "") in {f"the key is {start} today" for start in ("***", "K", "KE", "KEL")}
