import pytest
import tiny
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers
from tokenizers.processors import TemplateProcessing
from transformers import PreTrainedTokenizerFast

from triax.core.requests import LikelihoodRequest
from triax.models.local.tokenizing import PromptTokenizer

TOKENIZER = tiny.tokenizer()


def spans(prompt, *continuations, tokenizer=TOKENIZER):
    request = LikelihoodRequest(prefix="", body=prompt, continuations=continuations)
    return [(s.tokens.tolist(), s.start) for s in PromptTokenizer(tokenizer).spans("", request)]


@pytest.mark.parametrize(
    ("prompt", "options", "scored"),
    [
        ("The sky is bl", ["ue", "ack"], [" blue", " black"]),
        ("The sky. 首都是北", ["京", "海"], [" 首都是北京", " 首都是北海"]),
    ],
)
def test_a_token_across_the_join_is_scored_from_where_all_options_agree(prompt, options, scored):
    found = spans(prompt, *options)
    assert [TOKENIZER.decode(tokens[start:]) for tokens, start in found] == scored


def test_a_space_may_stand_on_either_side_of_the_join():
    assert spans("Answer: ", "B", "C") == spans("Answer:", " B", " C")


@given(st.text("ab e首\n"), st.lists(st.text("ab e京", min_size=1), min_size=1, max_size=4))
def test_options_share_their_context_and_none_is_empty(prompt, options):
    found = spans(prompt, *options)
    assert len({tuple(tokens[:start]) for tokens, start in found}) == 1
    for option, (tokens, start) in zip(options, found, strict=True):
        assert 0 < start < len(tokens)
        assert TOKENIZER.decode(tokens, skip_special_tokens=True) == prompt + option


PIECES = ["a", "aa", "b", "ab", " ", "  ", "\n", "1", "12", "首", "The sky is blue. "]
RUNS = st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 2, 3, 7, 50, 101]))
TEXTS = st.lists(RUNS, min_size=1, max_size=8).map(lambda runs: "".join(p * n for p, n in runs))


def trained(model, trainer, splitter):
    core = Tokenizer(model)
    core.pre_tokenizer = splitter
    text = [a * n + b for a in PIECES for b in [*PIECES, "Answer: A"] for n in (1, 3, 8)]
    core.train_from_iterator(text, trainer(vocab_size=80, show_progress=False))
    return PreTrainedTokenizerFast(tokenizer_object=core, bos_token=tiny.END)


@pytest.fixture(scope="module", params=["bytes", "unsplit", "unigram", "digits from the right"])
def tokenizer(request):
    if request.param == "bytes":
        return TOKENIZER
    if request.param == "unigram":
        return trained(models.Unigram(), trainers.UnigramTrainer, pre_tokenizers.Metaspace())
    in_threes = pre_tokenizers.Split(Regex(r"\d{1,3}(?=(?:\d{3})*\b)"), "isolated")
    splitter = pre_tokenizers.Metaspace(split=False) if request.param == "unsplit" else in_threes
    return trained(models.BPE(), trainers.BpeTrainer, splitter)


@settings(derandomize=True, max_examples=150)
@given(TEXTS, st.lists(st.sampled_from(PIECES), min_size=1, max_size=3))
def test_a_long_prompt_has_the_tokens_of_each_whole_text(tokenizer, prompt, options):
    for option, (tokens, _) in zip(
        options, spans(prompt, *options, tokenizer=tokenizer), strict=True
    ):
        text = [token for token in tokens if token != tokenizer.bos_token_id]
        assert text == tokenizer.encode(prompt + option)


def test_a_long_prompt_is_tokenised_once_for_all_its_options(monkeypatch):
    encoder, read = PromptTokenizer(TOKENIZER), []
    whole = type(TOKENIZER).__call__
    monkeypatch.setattr(
        type(TOKENIZER),
        "__call__",
        lambda t, texts, **k: read.extend(texts) or whole(t, texts, **k),
    )
    prompt = "The sky is blue. " * 200 + "Answer:"
    encoder.spans("", LikelihoodRequest(prefix="", body=prompt, continuations=tuple("ABCD")))
    assert len(prompt) < sum(map(len, read)) < 1.2 * len(prompt)


@pytest.mark.parametrize(
    ("template", "opening"), [("$A", []), ("<|end|> $A", [0]), ("<|end|> $A <|end|>", [0])]
)
def test_bos_follows_the_tokenizer_and_eos_is_never_scored(template, opening):
    tokenizer = tiny.tokenizer()
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        single=template, special_tokens=[(tiny.END, 0)]
    )
    [(tokens, start)] = spans("Answer:", " A", tokenizer=tokenizer)
    assert tokens == opening + TOKENIZER.encode("Answer: A")
    assert start == len(tokens) - 1


def test_a_special_tokens_name_in_a_question_stays_text():
    [(tokens, _)] = spans(f"What does {tiny.END} mean?", " A")
    assert TOKENIZER.eos_token_id not in tokens
