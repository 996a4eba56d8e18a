import pytest

from support import serving


@pytest.fixture(scope="package")
def address(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data")) as (_, address):
        yield address
