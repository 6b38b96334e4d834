"""`sayan init`: a starter project, or a mapping drafted from a user's files."""

from sayan.tools.drafting.project import Draft, Mapped, draft_project, start_project

__all__ = ["Draft", "Mapped", "draft_project", "start_project"]
