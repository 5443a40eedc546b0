"""What a refusal tells the program."""

import pytest

import parlor
from parlor.v1 import TableSettings


def test_a_refusal_names_the_field_at_fault(client):
    with pytest.raises(parlor.InvalidArgument) as refusal:
        client.create_account("a@b", "long enough")
    assert refusal.value.field == "username"


def test_a_nested_field_is_named_by_its_path(client):
    with pytest.raises(parlor.InvalidArgument) as refusal:
        client.create_match("pachisi", settings=TableSettings(min_rating=1600, max_rating=1400))
    assert refusal.value.field == "settings.min_rating"


def test_a_refusal_about_no_one_field_names_none(server):
    with parlor.Client(server.address) as client, pytest.raises(parlor.Unauthenticated) as refusal:
        client.create_match("pachisi")
    assert refusal.value.field == ""
