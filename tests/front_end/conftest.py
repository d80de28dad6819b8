import pytest
from comparison import FrontEnd


@pytest.fixture(params=[("skl", "system"), ("bmg", "current")], ids=lambda pair: pair[1])
def front_end(request, tmp_path):
    return FrontEnd(*request.param, tmp_path)
