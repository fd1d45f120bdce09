# The tests of report formats and of runner hooks run real pytest.
python3 -m pytest --version >/dev/null 2>&1 || apt_install python3-pytest
