"""The commands and their options. Each imports what it needs, so that `--help` is quick."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from triax.core.errors import TriaxError

BAD_INPUT = 2
REQUESTS_FAILED = 3
INTERRUPTED = 130

app = typer.Typer(
    help="Find out whether a language model can be trusted with your questions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_DATA_HELP = "A benchmark (cmmlu), part of one (cmmlu/agronomy), a file, a folder, or hf:org/name."
DataDir = Annotated[
    Path | None,
    Option(metavar="DIR", help="Benchmarks in their publishers' layouts; or set TRIAX_DATA."),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="A file's encoding, such as big5; by default detected.")
]
Columns = Annotated[
    str | None,
    Option(metavar="ROLE=COLUMN,...", help="By name or number, as in question=题干,answer=3."),
]
Sheets = Annotated[
    list[str] | None, Option(metavar="NAME", help="Read only this sheet. May be repeated.")
]
AnswerIndex = Annotated[
    str | None,
    Option(metavar="0|1|none", help="Where answers given as positions count from."),
]
SkipBadRows = Annotated[
    bool, Option("--skip-bad-rows", help="Leave out rows that cannot be used, and count them.")
]
Limit = Annotated[
    int | None, Option(metavar="N", help="A seeded sample of N questions, stratified by subject.")
]
Seed = Annotated[
    int, Option(metavar="N", help="For --limit, variants, demonstrations and sampling.")
]
Variants = Annotated[
    str | None,
    Option(
        metavar="V",
        help="Rewordings of each question: none, standard, all, or relations with commas between. "
        "By default standard for a run, and none for a preview.",
    ),
]
Glossary = Annotated[
    Path | None, Option(metavar="FILE", help="Your own terms and their aliases, for variants.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON and no tables.")]


@app.command(epilog="Example: triax run cmmlu/agronomy -m HuggingFaceTB/SmolLM2-135M-Instruct")
def run(
    data: Annotated[list[str], Argument(metavar="DATA...", help=_DATA_HELP)],
    model: Annotated[
        list[str],
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="org/name on Hugging Face, a folder, or replay:FILE.",
        ),
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder; by default one under runs/.")
    ] = None,
    shots: Annotated[
        int | None,
        Option(metavar="N", help="Demonstrations; by default as published, and 0 for a file."),
    ] = None,
    limit: Limit = None,
    variants: Variants = None,
    glossary: Glossary = None,
    method: Annotated[
        str, Option(metavar="M", help="auto, letter, text, generate or cot.")
    ] = "auto",
    prompt: Annotated[str, Option(metavar="P", help="official or lm-eval.")] = "official",
    chat: Annotated[
        bool | None,
        Option("--chat/--no-chat", help="Use the chat template; by default for generation only."),
    ] = None,
    system: Annotated[str | None, Option(metavar="TEXT", help="A system prompt.")] = None,
    temperature: Annotated[float, Option(metavar="T", help="For generation; 0 is greedy.")] = 0,
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="Of a reply; by default 256, or 1024 to reason in.")
    ] = None,
    extract: Annotated[
        str | None, Option(metavar="REGEX", help="Read the answer from this pattern's last match.")
    ] = None,
    dtype: Annotated[str, Option(metavar="T", help="auto, float32, bfloat16 or float16.")] = "auto",
    device: Annotated[str, Option(metavar="D", help="auto, cpu, cuda, cuda:N or mps.")] = "auto",
    seed: Seed = 0,
    data_dir: DataDir = None,
    encoding: Encoding = None,
    columns: Columns = None,
    sheet: Sheets = None,
    answer_index: AnswerIndex = None,
    skip_bad_rows: SkipBadRows = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the plan and one exact prompt, and stop.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Evaluate a model. The same command again resumes."""
    with _exit_codes(interrupted="Replies so far are stored; the same command goes on from here."):
        from triax.cli import show
        from triax.cli.progress import watching
        from triax.models.providers import ModelOptions
        from triax.readers.settings import ReadSettings
        from triax.run.job import Job
        from triax.run.options import Options

        if len(model) > 1:
            raise TriaxError("Give one --model, and run triax once for each.")
        options = Options(
            shots=shots,
            limit=limit,
            variants=variants,
            glossary=glossary,
            method=method,
            prompt=prompt,
            seed=seed,
            chat=chat,
            system=system,
            temperature=temperature,
            max_tokens=max_tokens,
            extract=extract,
            data_dir=data_dir,
            reading=ReadSettings(
                encoding, columns, tuple(sheet or ()), answer_index, skip_bad_rows
            ),
        )
        job = Job(data, model[0], out, options, ModelOptions(dtype, device))
        if dry_run:
            show.dry_run(job.model, job.folder, job.dry_run(), as_json=as_json)
            return
        with watching() as observer:
            summary = job.run(observer)
        show.results(job.folder, summary, as_json=as_json)
    if summary.has_failures:
        raise typer.Exit(REQUESTS_FAILED)


@app.command(epilog="Example: triax preview bank.xlsx")
def preview(
    data: Annotated[str, Argument(metavar="DATA", help=_DATA_HELP)],
    limit: Limit = None,
    variants: Variants = None,
    glossary: Glossary = None,
    seed: Seed = 0,
    data_dir: DataDir = None,
    encoding: Encoding = None,
    columns: Columns = None,
    sheet: Sheets = None,
    answer_index: AnswerIndex = None,
    skip_bad_rows: SkipBadRows = False,
    as_json: AsJson = False,
) -> None:
    """Show how questions are read, and what is wrong with them. Needs no model."""
    with _exit_codes():
        from triax.benchmarks.catalogue import open_data
        from triax.cli import console
        from triax.cli.preview import json_line, lines
        from triax.readers.bank import refuse_bad_rows
        from triax.readers.settings import ReadSettings
        from triax.run.cases import Cases
        from triax.run.options import Options

        reading = ReadSettings(encoding, columns, tuple(sheet or ()), answer_index, skip_bad_rows)
        options = Options(limit=limit, variants=variants, glossary=glossary, seed=seed)
        dataset = open_data(data, data_dir, reading, demonstrations=False, seed=seed)
        cases = Cases(dataset, options, default_variants="none")
        # The good rows are shown first, since they help to see what is wrong with the others.
        if as_json:
            console.write_json(json_line(case) for family in cases for case in family)
        else:
            console.show(lines(dataset, cases))
        refuse_bad_rows(dataset, reading)


@app.command(epilog="Example: triax report runs/plant")
def report(
    folder: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    as_json: AsJson = False,
) -> None:
    """Rescore and redraw a run from its stored replies. Needs no model."""
    with _exit_codes():
        from triax.api import rewrite_report
        from triax.cli import show

        summary = rewrite_report(folder).summary
        show.results(folder, summary, as_json=as_json)
    if summary.has_failures:
        raise typer.Exit(REQUESTS_FAILED)


@app.command("list", epilog="Example: triax list cmmlu")
def list_(
    benchmark: Annotated[
        str | None, Argument(metavar="[BENCHMARK]", help="Show this benchmark's parts.")
    ] = None,
) -> None:
    """List the benchmarks, relations, prompts, methods and metrics."""
    with _exit_codes():
        from triax.cli import show

        show.parts(benchmark) if benchmark else show.catalogue()


@contextmanager
def _exit_codes(interrupted: str = "") -> Iterator[None]:
    from triax.cli.console import say, showing_log

    try:
        with showing_log():
            yield
    except TriaxError as error:
        say(f"Error: {error}", "red")
        raise typer.Exit(BAD_INPUT) from None
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        say(f"Interrupted. {interrupted}".strip())
        raise typer.Exit(INTERRUPTED) from None


def main() -> None:
    # torch and transformers make a million lasting objects, which the collector would search again
    # and again while they are imported, and once more at exit.
    gc.set_threshold(200_000)
    try:
        app(prog_name="triax")
    finally:
        gc.freeze()
