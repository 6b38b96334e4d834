from tests.refresh.conftest import new_project

__all__ = ["new_project"]
