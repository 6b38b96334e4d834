"""Which headers, in any file, hold the ids of people."""

from collections.abc import Sequence

from sayan.tools.drafting.identities import PERSON_WORDS, is_found_in, possible_person_ids
from sayan.tools.drafting.matching import match
from sayan.tools.drafting.profile import Field, RawTable


def find_person_headers(sources: Sequence[RawTable]) -> set[str]:
    """In lower case: columns with the ids of a file that lists people, and such a file's own key.

    A key that its name gives away is left out, so that no other file's column counts by name alone.
    """
    keys = [(source, key) for source in sources for key in _keys_of_people(source)]
    headers = {key.header.lower() for _, key in keys if key.name.words.isdisjoint(PERSON_WORDS)}
    for source in sources:
        if all(people is not source for people, _ in keys):
            headers |= {
                each.header.lower()
                for each in possible_person_ids(source)
                if any(is_found_in(source, each, people, key) for people, key in keys)
            }
    return headers


def _keys_of_people(source: RawTable) -> list[Field]:
    people = match(source, "patient", False, ())
    spans = match(source, "eligibility", False, ())
    if any("claim" in each.name.words for each in source.fields):
        return []
    if not people.has("birth_date") and not spans.has("enrollment_end_date month"):
        return []
    if named := people.fields_of("person_id") + people.fields_of("member_id"):
        return named
    if people.has("birth_date"):
        # An id under a name of the payer's own is known by having one row for each birth.
        for each in source.fields:
            words = each.name.words
            is_id = "id" in words and len(words) > 1 and "subscriber" not in words
            if is_id and source.count_distinct(each.sql, per_file=True) == source.rows:
                return [each]
    return []
