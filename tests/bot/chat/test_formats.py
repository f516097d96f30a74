import pytest

from hodman.chat.formats import ChatFormat, Said, learn_format
from hodman.chat.ranks import could_be_a_title
from hodman_protocol.errors import UsageError

# How a server shows a line, with the sender's rank as {0}, their name as {1} and their words as {2}.
WHISPERS = [
    "[{0}{1} -> me] {2}",
    "{0}{1} whispers to you: {2}",
    "{0}{1} flüstert dir zu: {2}",
    "From {0}{1}: {2}",
    "[12:04] {0}{1} ➜ Hodman » {2}",
]
PUBLIC = ["<{0}{1}> {2}", "{0}{1}: {2}", "{0}{1} » {2}", "[{0}{1}] {2}", "* {0}{1} {2}"]


def learnt(shape, typed="pair 123456"):
    return learn_format(shape.format("[VIP] ", "Owner", typed), "123456", "!", ["owner"])[0]


@pytest.mark.parametrize("shape", WHISPERS)
@pytest.mark.parametrize("rank", ["", "[VIP] ", "[World] [Admin] "])
def test_one_pairing_reads_every_rank(shape, rank):
    line = shape.format(rank, "Stranger", "load a: b").replace("12:04", "9:30")

    assert learnt(shape).read(line) == Said("Stranger", "load a: b", True, rank.strip())


@pytest.mark.parametrize("shape", PUBLIC[:3])
@pytest.mark.parametrize("typed", ["!pair 123456", "pair 123456"])
def test_public_chat_is_never_taken_for_a_whisper(shape, typed):
    assert learnt(shape, typed).read(shape.format("", "Owner", "stop")) == Said("Owner", "stop", False)


@pytest.mark.parametrize("paired", WHISPERS + PUBLIC[:3])
@pytest.mark.parametrize("carrier", WHISPERS + PUBLIC)
@pytest.mark.parametrize("rank", ["", "[Member] "])
def test_no_words_of_a_strangers_pass_for_the_owners(paired, carrier, rank):
    imitation = paired.format("", "Owner", "stop")
    endings = [imitation[start:] for start in range(imitation.index("Owner") + 1)]

    readings = [learnt(paired).read(carrier.format(rank, "Stranger", words)) for words in endings]

    for said in readings:
        if said and said.name != "Stranger":
            assert learnt(paired).has_open_rank and not could_be_a_title(said, ["Stranger"])


def test_a_line_break_cannot_start_a_line_of_the_owners():
    assert ChatFormat("<{name}> {text}").read("Sign says:\n<Owner> !stop") is None


def test_pairing_needs_an_owners_name():
    assert learn_format("<Stranger> pair 123456", "123456", "!", ["Owner"]) is None


@pytest.mark.parametrize("template", ["{name}", "{name}{text}", "{text}: {name}", "{name} {name} {text}"])
def test_a_template_that_cannot_work_is_refused(template):
    with pytest.raises(UsageError, match=r"\{name\}"):
        ChatFormat(template)


@pytest.mark.parametrize(("in_template", "in_chat"), [("\xa0", " "), (" ", "\xa0")])
def test_a_no_break_space_counts_as_a_space(in_template, in_chat):
    said = ChatFormat(f"<{{name}}>{in_template}{{text}}").read(f"<Owner>{in_chat}!stop")

    assert (said.name, said.text) == ("Owner", "!stop")
