"""Input that lies in a database or an object store. It is copied, and then read as files are.

The libraries that reach such places are slow to import, so only the modules that use them do.
"""
