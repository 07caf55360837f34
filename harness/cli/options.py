"""The options that several commands take, each described once."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.schemes.catalogue import usages

SCHEME_NAMES = ", ".join(usages())

# The datasets
DataFolder = Annotated[Path, Option("--data", metavar="DIR", help="The folder that holds a folder for each dataset.")]
Only = Annotated[list[str] | None, Option(metavar="DATASET", help="Use only this dataset. Repeatable.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="DATASET.KEY=VALUE", help="Change an assumption. Repeatable.")
]

# The user's logs
Logs = Annotated[
    list[Path],
    Argument(
        metavar="FILE...", help="Flow logs, or folders of them: delimited text, JSON lines, Parquet, ARFF, Zeek or W3C."
    ),
]
Label = Annotated[str | None, Option(metavar="COL", help="The column with the class.")]
LabelList = Annotated[
    Path | None,
    Option(metavar="FILE", help="In place of --label: a blocklist, or a table of address, class, start, end."),
]
Unlabelled = Annotated[
    str | None,
    Option(metavar="CLASS", help="The class of rows that --labels does not list (normal), or with no label."),
]
LabelTime = Annotated[str | None, Option(metavar="COL", help="The flows' time, for the times of --labels.")]
LabelPattern = Annotated[
    str | None, Option(metavar="REGEX", help="Take the class from a longer label: the match, or its first group.")
]
Address = Annotated[list[str] | None, Option(metavar="COL", help="Treat this as an address column too. Repeatable.")]
Drop = Annotated[list[str] | None, Option(metavar="COL", help="Leave this column out. Repeatable.")]
Keep = Annotated[
    list[str] | None, Option(metavar="COL", help="Keep this column, and show its rare values. Repeatable.")
]
Columns = Annotated[str | None, Option(metavar="A,B,...", help="The names of the columns, for files without a header.")]
TimeFormat = Annotated[str | None, Option(metavar="FORMAT", help="How times are written, such as '%d/%m/%Y %H:%M'.")]

# How to evaluate
Folds = Annotated[int | None, Option(metavar="N", help="Cross-validate; the default, with 10 folds.")]
Test = Annotated[list[Path] | None, Option(metavar="FILE...", help="Test on these files, up to the next option.")]
ByFile = Annotated[bool, Option("--by-file", help="Rolling splits over the files, in the order given.")]
ByTime = Annotated[str | None, Option(metavar="COL:PERIOD", help="Rolling splits by hour, day or week.")]

# The schemes
Schemes = Annotated[
    list[str] | None,
    Option("--scheme", metavar="S", help=f"One of {SCHEME_NAMES}. Repeatable; it replaces the default list."),
]
Exempt = Annotated[Path | None, Option(metavar="FILE", help="Addresses and networks to leave as they are.")]
Home = Annotated[
    list[str] | None,
    Option(metavar="NETWORK", help="Your own networks, for scope; by default, the private ranges. Repeatable."),
]
KeyFile = Annotated[Path | None, Option(metavar="FILE", help="The key for cryptopan; random if not given.")]
Tolerance = Annotated[
    float, Option(min=0, metavar="POINTS", help="How far below the best accuracy and macro recall will do.")
]
MinHosts = Annotated[int, Option(min=1, metavar="N", help="The fewest hosts that a value may stand for.")]
MinAddresses = Annotated[
    int, Option(min=1, max=2**32, metavar="N", help="The fewest addresses that a value may stand for.")
]

# Using a release
Release = Annotated[Path, Argument(metavar="RELEASE", help="The folder that `release` wrote.")]
ColumnNames = Annotated[
    list[str] | None,
    Option(metavar="OURS=THEIRS", help="A column of the release, and its name in the log. Repeatable."),
]

# The machine
Out = Annotated[Path, Option(metavar="DIR", help="The folder to write into.")]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="JVMs side by side; by default, what cores and memory allow.")
]
Memory = Annotated[
    float | None, Option(min=0.03, max=1e5, metavar="GIB", help="Heap for all JVMs together; by default, what is free.")
]
CacheFolder = Annotated[
    Path | None, Option(metavar="DIR", help="The private cache; by default, in your user cache folder.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run the cells on this Dask cluster.")]
