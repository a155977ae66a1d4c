"""Write several outputs so that all of them appear, or none."""

from collections.abc import Callable
from contextlib import ExitStack

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import atomic_path


def write_together(writers: list[tuple[str, Callable[[str], object]]]) -> None:
    """Each writer gets a temporary path in place of its own. Standard output, which cannot be undone, comes last."""
    with ExitStack() as staged:
        for path, write in sorted(writers, key=lambda writer: writer[0] == "-"):
            temporary = path if path == "-" else str(staged.enter_context(atomic_path(path)))
            try:
                write(temporary)
            except MfdmatchError as error:
                raise MfdmatchError(str(error).replace(temporary, path)) from None
