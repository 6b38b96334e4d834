"""Patient, and the table `person`, which says who each patient is in other sources."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.connectors.base import Workspace
from sayan.connectors.fhir.datatypes import (
    ADDRESS,
    CMS_V2,
    CODED_EXTENSION,
    CODING,
    EXTENSION,
    NAME,
    PERIOD,
    shape,
)
from sayan.connectors.fhir.mapping import KEPT, PATIENT_ID, ResourceMapping, with_references
from sayan.connectors.fhir.providers import POSTAL_ADDRESS
from sayan.contract.declare import string
from sayan.contract.table import Table
from sayan.errors import ConfigError, InputError, printable
from sayan.inputs.files import read_files
from sayan.sql.quoting import literal

# By CDC code, and by the code of CMS's own extension.
_RACES = {
    "white": ("2106-3", "1"),
    "black or african american": ("2054-5", "2"),
    "other race": ("2131-1", "3"),
    "asian": ("2028-9", "4"),
    "american indian or alaska native": ("1002-5", "6"),
    "native hawaiian or other pacific islander": ("2076-8",),
    "asked but unknown": ("ASKU",),
}
# CMS numbers states as Social Security does. Core would read the numbers as FIPS codes.
_FIRST_STATES = """AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT
    NE NV NH NJ NM NY NC ND OH OK OR PA PR RI SC SD TN TX UT VT VI VA WA WV WI WY"""
# For a beneficiary, 54 to 63 are places abroad, or name no one territory.
_SSA_STATES = {
    **dict(enumerate(_FIRST_STATES.split(), start=1)),
    **dict(enumerate(("AS", "GU", "MP", "TX", "FL", "FL", "KS", "LA", "OH", "PA", "TX"), start=64)),
    80: "MD",
    97: "MP",
    98: "GU",
}
_STATE_CASES = " ".join(f"when '{code:02}' then '{name}'" for code, name in _SSA_STATES.items())
_RACE_CASES = " ".join(
    f"when race_code in {(*codes, codes[0])} then '{name}'" for name, codes in _RACES.items()
)
_IDENTIFIER = shape(
    "system value use",
    period=PERIOD,
    type=shape(coding=[CODING | {"extension": [CODED_EXTENSION]}]),
)
_CROSSWALK = Table(
    "crosswalk", "patient", (), (), (string("patient_id", ""), string("person_id", ""))
)


def _categories(extension: str) -> str:
    return f"""list_distinct(list_transform(
        extensions_at(extensions_at(r.extension, '/{extension}')[1].extension, 'ombCategory'),
        lambda category: nullif(category.valueCoding.code, 'UNK')))"""


def _contact(system: str) -> str:
    return f"in_use(list_filter(r.telecom, lambda way: way.system = '{system}'), 'home').value"


def _coordinate(name: str) -> str:
    position = "extensions_at(home.extension, '/geolocation')[1].extension"
    return f"extensions_at({position}, '{name}')[1].valueDecimal"


def _ssn() -> str:
    number = r"identifier_of(r.identifier, 'us-ssn$|113883\.4\.1$', 'ss')"
    return rf"regexp_replace({number}, '^(\d{{3}})(\d\d)(\d{{4}})$', '\1-\2-\3')"


PATIENT = ResourceMapping(
    "Patient",
    "patient",
    shape(
        "gender birthDate deceasedBoolean deceasedDateTime",
        identifier=[_IDENTIFIER],
        name=[NAME],
        address=[ADDRESS],
        telecom=[shape("system value use", period=PERIOD)],
        extension=[EXTENSION],
    ),
    steps=[
        {
            "called": "in_use(r.name, 'official')",
            "home": "in_use(r.address, 'home')",
            "races": _categories("us-core-race"),
            "cms_race": "cms_code(r.extension, 'race')",
            "from_cms": f"""coalesce(list_contains(
                list_transform(r.identifier, lambda own: own.system), '{CMS_V2}variables/bene_id'
            ), false)""",
        },
        {"race_code": "if(len(races) > 1, '2131-1', coalesce(races[1], cms_race))"},
    ],
    columns={
        "patient_id": "_id",
        "first_name": "called.given[1]",
        "middle_name": "nullif(array_to_string(called.given[2:], ' '), '')",
        "last_name": "called.family",
        "name_suffix": "called.suffix[1]",
        "sex": """case when lower(trim(r.gender)) in ('male', 'female') then lower(trim(r.gender))
            when r.gender <> '' then 'unknown' end""",
        "race": f"case {_RACE_CASES} when races is not null or cms_race is not null"
        " then 'unknown' end",
        "ethnicity": f"""coalesce(
            list_min({_categories("us-core-ethnicity")}), if(cms_race = '5', '2135-2', null))""",
        "birth_date": "r.birthDate",
        "death_date": "r.deceasedDateTime",
        "death_flag": "if(r.deceasedBoolean = 'true' or r.deceasedDateTime is not null, 1, 0)",
        "social_security_number": _ssn(),
        **POSTAL_ADDRESS,
        # With any other county, 99 means that the residence is not known.
        "state": rf"""if(from_cms and regexp_full_match(home.state, '\d\d'), case home.state
            {_STATE_CASES} when '99' then if(home.district = '000', 'AS', null) end, home.state)""",
        "county": "home.district",
        "latitude": _coordinate("latitude"),
        "longitude": _coordinate("longitude"),
        "phone": _contact("phone"),
        "email": _contact("email"),
        "from_cms": "from_cms",
        "identifiers": """list_transform(r.identifier, lambda own: {
            past: coalesce(own.use = 'old' or own.period.end is not null
                or own.type.coding[1].extension[1].valueCoding.code = 'historic', false),
            system: own.system, value: own.value})""",
    },
    linked={"patient_id": "main._id"},
)


def collect_identifiers(db: DuckDBPyConnection, mappings: Sequence[ResourceMapping]) -> None:
    """Makes `identified`: each patient's identifiers, from the Patient or else the latest claim."""
    db.execute(f"""
        create table identified as
        select _id as patient_id, identifiers from {PATIENT.staged} as main where {KEPT}""")
    for mapping in mappings:
        if "patient_identifiers" in mapping.columns:
            db.execute(f"""
                insert into identified
                select {PATIENT_ID} as own_id, first(main.patient_identifiers
                    order by main.updated desc nulls last, main._id desc)
                from {with_references(mapping)}
                where len(main.patient_identifiers) > 0 and own_id is not null
                    and own_id not in (select patient_id from identified)
                group by own_id""")


def link_persons(workspace: Workspace, system: str | None, crosswalk: Path | None) -> Iterator[str]:
    """Makes the table `person`, and gives notices. The crosswalk wins where both have an answer."""
    db = workspace.db
    db.execute(f"""
        create table person as
        select patient_id, list_min(list_filter(
            identifiers, lambda own: own.system = {literal(system)} and own.value <> ''
        )).value as person_id
        from identified where person_id is not null""")
    if crosswalk:
        _add_crosswalk(workspace, crosswalk)
    elif system is None:
        return
    ((patients, linked),) = db.execute(
        "select count(*), count(person_id) from identified left join person using (patient_id)"
    ).fetchall()
    if patients and not linked:
        raise ConfigError(
            f"{printable(crosswalk)}: no patient_id is the id of a Patient in the export. Check"
            " that column."
            if crosswalk
            else f"No Patient has an identifier of the system {system}. Set person_identifier to"
            " an identifier.system, exactly as the export spells it."
        )
    if linked < patients:
        yield (
            f"FHIR: {patients - linked:,} of {patients:,} patients are linked to no person, and"
            " keep the Patient's id as person_id."
        )


def _add_crosswalk(workspace: Workspace, file: Path) -> None:
    db = workspace.db
    relation = read_files([file], _CROSSWALK, workspace.scratch, run_date=workspace.run_date)
    if missing := [name for name in _CROSSWALK.types if name not in relation.columns]:
        raise InputError(
            f"has no column {missing[0]}. A crosswalk needs patient_id, which is the"
            " Patient's id, and person_id.",
            file,
        )
    db.execute(f"""
        create table crosswalk as
        select distinct patient_id::varchar as patient_id, person_id::varchar as person_id
        from ({relation.query}) where patient_id is not null and person_id is not null""")
    if repeated := db.execute(
        "select 1 from crosswalk group by patient_id having count(*) > 1"
    ).fetchall():
        raise InputError(
            f"{len(repeated):,} patient_id value(s) have more than one person_id. Keep"
            " one row for each patient.",
            file,
        )
    db.execute("""
        delete from person where patient_id in (select patient_id from crosswalk);
        insert into person from crosswalk""")
