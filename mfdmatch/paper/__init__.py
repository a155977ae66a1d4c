"""The MFD paper's two methods, `wfed` and `wfb`, and the two that it compares them with, `whirl` and `serf`."""

from mfdmatch.paper.run import run_method

__all__ = ["run_method"]
