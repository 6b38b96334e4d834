"""Input that lies in a database or an object store. It is copied, and then read as files are.

The libraries that reach such places are slow to import, so only the modules that use them do.
"""

from sayan.inputs.remote.copies import Copies, local_only
from sayan.inputs.remote.objects import is_address

__all__ = ["Copies", "is_address", "local_only"]
