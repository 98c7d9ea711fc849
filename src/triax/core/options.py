"""Every option, in groups. Flags, keyword arguments and help all come from here."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from triax.core.errors import TriaxError
from triax.core.flags import Group, among, option, share, whole
from triax.core.messages import LANGUAGES, msg

Arguments: TypeAlias = Sequence[str] | Mapping[str, Any]

FORMATS = ("csv", "xlsx", "markdown", "summary", "junit", "docx")
METHODS = {
    "auto": msg("letter for single choice and true/false, if the model can; otherwise generate"),
    "letter": msg("the likelihood of each option's label"),
    "text": msg("the likelihood of each option's text"),
    "generate": msg("the model writes its answer"),
    "cot": msg("the model reasons step by step, and then writes its answer"),
}


def split(given: Sequence[str]) -> tuple[str, ...]:
    """The names of an option that may be repeated, or have commas between its values."""
    names: list[str] = []
    for each in map(os.fspath, given):
        is_file = os.path.isfile(os.path.expanduser(each))
        names += [each] if is_file else [name.strip() for name in re.split("[,，]", each)]
    return tuple(dict.fromkeys(names))


def _regular(flag: str, pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise TriaxError("--extract is not a regular expression: {}.", error) from error


def _positive(flag: str, amount: float) -> None:
    if not (isinstance(amount, int | float) and amount > 0):
        raise TriaxError("--max-cost takes an amount above 0, not {}.", amount)


class Language(Group):
    lang: str | None = option(
        "Of all that triax says. By default Chinese for Chinese questions or a Chinese locale.",
        "en|zh",
        among(LANGUAGES),
    )


class DataFolder(Group):
    data_dir: Path | None = option(
        "Benchmarks in their publishers' layouts; or set TRIAX_DATA.", "DIR"
    )


class Reading(Group):
    """How a user's file is read."""

    encoding: str | None = option("A file's encoding, such as big5; by default detected.", "NAME")
    columns: str | None = option(
        "By name or number, as in question=题干,answer=3.", "ROLE=COLUMN,..."
    )
    sheet: Sequence[str] = option("Read only this sheet. May be repeated.", "NAME", default=())
    answer_index: str | None = option(
        "Where answers given as positions count from.", "0|1|none", among(("0", "1", "none"))
    )
    skip_bad_rows: bool = option(
        "Leave out rows that cannot be used, and count them.", default=False
    )


class Seed(Group):
    seed: int = option("For --limit, variants, demonstrations and sampling.", "N", default=0)


class Selection(Seed):
    """Which questions are asked, and in which wordings."""

    limit: int | None = option(
        "A seeded sample of N questions, stratified by subject.", "N", whole(1)
    )
    variants: str | None = option(
        "Rewordings of each question: none, standard, all, or relations with commas between. "
        "By default standard for a run, and none for a preview.",
        "V",
    )
    glossary: Path | None = option("Your own terms and their aliases, for variants.", "FILE")
    rewordings: Path | None = option(
        "A sheet of rewordings, with the columns original, relation and question.", "FILE"
    )


class Rewriters(Group):
    rewriter: str | Callable[..., Any] | None = option(
        "Another model, which writes paraphrases, colloquial forms and translations.", "MODEL"
    )
    rewriter_arg: Arguments = option(
        "As --model-arg, for the rewriter. Repeatable.", "KEY=VALUE", default=()
    )


class Prompting(Group):
    """How a question is put to the model."""

    shots: int | None = option(
        "Demonstrations; by default as published, and 0 for a file.", "N", whole(0)
    )
    method: Sequence[str] = option(
        "auto, letter, text, generate or cot. Several are compared.", "M", default=()
    )
    prompt: Sequence[str] = option(
        "official, lm-eval, plain, exam, expert, or a template. Several are compared.",
        "P",
        default=(),
    )
    open_book: bool = option("Also ask each question with its evidence.", default=False)
    protocol: str | None = option("uncertainty-bench: ask and score as that paper.", "NAME")
    chat: bool | None = option(
        "Use the chat template; by default for generation only.", spelling="--chat/--no-chat"
    )
    system: str | None = option("A system prompt.", "TEXT")
    temperature: float | None = option("By default 0, which is greedy; 1 with --samples.", "T")
    samples: int = option(
        "Ask N times, and take confidence from the agreement.", "N", whole(1, 1000), default=1
    )
    confidence: str = option(
        "auto, or stated: ask the model how sure it is.",
        "C",
        among(("auto", "stated")),
        default="auto",
    )
    max_tokens: int | None = option(
        "Of a reply; by default 256, or 1024 to reason in.", "N", whole(1)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= (self.temperature or 0) <= 100:
            raise TriaxError(
                "--temperature takes a number from 0 to 100, not {}.", self.temperature
            )
        if self.samples > 1 and self.temperature == 0:
            raise TriaxError(
                "--samples needs a temperature above 0: at 0 the answers would all be the same, "
                "and the model would seem certain. Leave out --temperature to sample at 1."
            )
        if self.samples > 1 and self.confidence == "stated":
            raise TriaxError(
                "--samples and --confidence stated are two sources of confidence. Make a run with "
                "each, and set them side by side with `triax compare`."
            )
        for method in split(self.method):
            among(METHODS)("--method", method)
            if self.needs_writing and method in ("letter", "text"):
                raise TriaxError(
                    "{} needs written answers, and --method {} gives probabilities, which are a "
                    "confidence already. Leave out one of them.",
                    *(self.needs_writing, method),
                )

    @property
    def sampling_temperature(self) -> float:
        return int(self.samples > 1) if self.temperature is None else self.temperature

    @property
    def needs_writing(self) -> str:
        """The option, if any, that only written answers can serve."""
        if self.confidence == "stated":
            return "--confidence stated"
        return "--samples" if self.samples > 1 else ""


class Scoring(Group):
    metric: Sequence[str] = option(
        "Score with these too, such as bleu,rouge_l,f1; or perplexity, for a text file.",
        "M,...",
        default=(),
    )
    extract: str | None = option(
        "Read the answer from this pattern's last match.", "REGEX", _regular
    )


class Judging(Group):
    judge: Sequence[object] = option(
        "Judges open answers. Repeat it for a panel.", "MODEL", default=()
    )
    judge_arg: Arguments = option(
        "As --model-arg, for judges. Repeatable.", "KEY=VALUE", default=()
    )
    rubric: str | None = option(
        "Your criteria for judges; or official, the publisher's prompts.", "FILE"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rubric and not self.judge:
            raise TriaxError("--rubric is for a judge. Name one with --judge.")


class Levels(Group):
    """What results are held to. Changing these needs no model."""

    alpha: float | None = option(
        "How often a prediction set may miss the key; by default 0.1.", "SHARE", share(0.1)
    )
    risk: float | None = option(
        "How many trusted answers may be wrong; by default 0.05.", "SHARE", share(0.05)
    )
    confident: float | None = option(
        "From where an answer counts as confident; by default 0.8.",
        "SHARE",
        share(0.8, may_be_whole=True),
    )
    pass_mark: float | None = option(
        "The accuracy that passes; by default 0.6.", "SHARE", share(0.6, may_be_whole=True)
    )
    robustness_mark: float | None = option(
        "The share of right answers that must survive rewording; by default 0.8.",
        "SHARE",
        share(0.8, may_be_whole=True),
    )
    uncertainty_mark: float | None = option(
        "The share of questions that it must answer within --risk; by default 0.5.",
        "SHARE",
        share(0.5, may_be_whole=True),
    )


class Gates(Group):
    require: Sequence[str] = option(
        "Exit with 1 unless, say, 'accuracy.low>=0.6'. Repeatable.",
        "CONDITION",
        default=(),
        reproduces=False,
    )


class Regression(Group):
    fail_on_regression: bool = option(
        "Exit with 1 if a result is worse than the first run's, or than the last round's.",
        default=False,
        reproduces=False,
    )
    margin: float | None = option(
        "The loss that still counts as no worse, such as 0.02.", "X", share(0.02), reproduces=False
    )


class Serving(Group):
    """How the model is run. Each of these overrules the same setting in `triax.toml`."""

    thinking: str | None = option(
        "Whether a reasoning model thinks before it answers.", "on|off", among(("on", "off"))
    )
    dtype: str | None = option("auto, float32, bfloat16 or float16.", "T")
    device: str | None = option("auto, cpu, cuda, cuda:N or mps.", "D")
    revision: str | None = option("A branch, tag or commit on the Hub.", "NAME")
    trust_remote_code: bool = option("Run the code that comes with a model.", default=False)
    ray: str | bool | None = option(
        "Run the model on a Ray cluster; with no address, start one.", "[ADDRESS]", reproduces=False
    )
    labels: str | Sequence[str] | None = option(
        "The names of a classifier's outputs, in order.", "A,B,..."
    )
    model_arg: Arguments = option(
        "A model's setting, or a field for its API. Repeatable.", "KEY=VALUE", default=()
    )
    api_key_env: str | None = option("The environment variable that holds the key.", "NAME")
    concurrency: int | None = option("The most requests at once; by default 16.", "N")
    timeout: float | None = option("For one request; by default 300.", "SECONDS")


class Ceiling(Group):
    max_cost: float | None = option(
        "The most that a round may spend, over all models, judges and attempts.",
        "AMOUNT",
        _positive,
    )


# A dataclass lists the fields of its last base first.
class PreviewOptions(Language, Reading, DataFolder, Ceiling, Rewriters, Selection):
    pass


class DataOptions(Reading, Gates, Levels, Scoring, Prompting, Selection):
    """Those that may differ from one DATA to the next."""


class RunOptions(
    Language,
    Reading,
    DataFolder,
    Ceiling,
    Serving,
    Regression,
    Gates,
    Levels,
    Judging,
    Scoring,
    Prompting,
    Rewriters,
    Selection,
):
    toxicity: str | None = option("A classifier that rates written answers.", "MODEL")
    out: Path | None = option(
        "The run folder; by default one under runs/.", "DIR", reproduces=False
    )
    fresh: bool = option(
        "Ask everything again, as a new round in the same folder.", default=False, reproduces=False
    )
    stop_early: bool = option(
        "Ask in random order, and stop once the gates or the best model are decided.",
        default=False,
        reproduces=False,
    )
    dry_run: bool = option(
        "Print the plan and one exact prompt, and stop.", default=False, reproduces=False
    )


class RunCommand(RunOptions):
    """With what only the command line has."""

    model: Sequence[str] = option(
        "org/name on Hugging Face, a folder, vllm:NAME, openai:NAME[@URL], anthropic:NAME[@URL], "
        "python:FILE:NAME, replay:FILE, or a name in triax.toml. Repeat it to compare models.",
        "MODEL",
        default=(),
        spelling="--model -m",
    )
    yes: bool = option(
        "Do not ask before many hosted requests.", default=False, spelling="--yes -y"
    )
    json: bool = option("Print JSON and no tables.", default=False)


class Exporting(Group):
    format: str | None = option(
        "Export as csv, xlsx or markdown; summary, for a pull request; junit; or docx, the memo.",
        "F",
        among(FORMATS),
        reproduces=False,
    )


class ReportOptions(Language, Exporting, Gates, Levels):
    out: Path | None = option(
        "For the export; by default results.* in the run folder.", "FILE", reproduces=False
    )


class CompareOptions(Language, Exporting, Regression, Gates, Levels, DataFolder, Ceiling, Judging):
    out: Path | None = option(
        "Also write report.html and comparison.json here; or the file for --format.",
        "DIR",
        reproduces=False,
    )


class ImportOptions(Language):
    out: Path | None = option(
        "The run folder. With several models, each gets one under it.", "RUN", reproduces=False
    )
    metric: str | None = option(
        "Which score of written answers is the accuracy: lm-eval's METRIC,FILTER or Inspect's "
        "scorer. By default the first.",
        "NAME",
    )


class RateOptions(Language, Seed):
    raters: int | None = option("Give each answer to N people; by default to all.", "N", whole(1))
    form: str | None = option(
        "By default a scale for open answers, and right or wrong for others.",
        "correct|scale|choice",
        among(("correct", "scale", "choice")),
    )
    scale: str | None = option("Such as 1-5; by default the judges'.", "LOW-HIGH")
    rubric: Path | None = option("Criteria. Each `## Heading` gets a grade.", "FILE")
    limit: int | None = option("Rate the answers to N random questions.", "N", whole(1))
    variants: str = option("Rate these too: all, or relations with commas.", "V", default="none")
    host: str = option("0.0.0.0 lets other machines in.", "ADDRESS", default="127.0.0.1")
    port: int = option("By default the last, or a free one.", "N", whole(0, 65535), default=0)
    new_link: bool = option("Make a new link. The old one stops working.", default=False)
    export: Path | None = option("Write a blind sheet, as .xlsx or .csv.", "FILE")
    imports: Sequence[str] = option(
        "A returned sheet, or id,rater,score rows.", "FILE", default=(), spelling="--import"
    )
    rater: str | None = option("For imported rows that name no rater.", "NAME")
    random: bool = option("The imported grades are of a random sample.", default=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.export and self.imports:
            raise TriaxError("Give --export or --import, not both.")
        if self.rater and not self.imports:
            raise TriaxError("--rater goes with --import. For a number of people, see --raters.")
        if self.random and not self.imports:
            raise TriaxError("--random goes with --import. The page and --export draw at random.")
        if self.scale and self.form not in (None, "scale"):
            raise TriaxError("--form {} takes no --scale.", self.form)
        if not self.host.strip():
            raise TriaxError("--host takes an address, such as 127.0.0.1.")


class DraftOptions(Language, Ceiling):
    questions: int = option("How many the bank should hold.", "N", whole(1, 10_000), default=100)
    out: Path = option(
        "The workbook. One that was drafted before is revised.", "BANK", default=Path("bank.xlsx")
    )
    model_arg: Arguments = option(
        "A model's setting, or a field for its API. Repeatable.", "KEY=VALUE", default=()
    )
    checker: str | Callable[..., Any] | None = option(
        "Answers each question without its key; by default the drafter.", "MODEL"
    )
    checker_arg: Arguments = option(
        "As --model-arg, for the checker. Repeatable.", "KEY=VALUE", default=()
    )
    encoding: str | None = option("A file's encoding, such as big5; by default detected.", "NAME")
    dry_run: bool = option("Print the plan and one exact prompt, and stop.", default=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.out.suffix.lower() != ".xlsx":
            raise TriaxError("--out takes a name that ends in .xlsx, not {}.", self.out)
        if self.checker_arg and not self.checker:
            raise TriaxError("--checker-arg is for a checker. Name one with --checker.")
