import pytest


@pytest.fixture(autouse=True)
def _workspace_with_display(in_tmp, x_display):
    pass
