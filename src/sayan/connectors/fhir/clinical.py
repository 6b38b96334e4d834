"""Encounter, Appointment, Condition, Procedure and Immunization."""

from collections.abc import Sequence

from sayan.connectors.fhir.datatypes import CODING, CONCEPT, PERIOD, QUANTITY, REFERENCE, shape
from sayan.connectors.fhir.mapping import (
    Columns,
    ResourceMapping,
    id_of,
    name_of,
    npi_of,
    statuses,
)

SUBJECT = {"subject": REFERENCE, "encounter": REFERENCE}
CONTEXT = {"patient": ("r.subject", "Patient"), "encounter": ("r.encounter", "Encounter")}
PRACTITIONER_ID = id_of("clinician", "Practitioner")
ICD_DIAGNOSES = ("icd-10-cm", "icd-9-cm")
ICD_PROCEDURES = ("icd-10-pcs", "icd-9-pcs")
ENCOUNTER_CLASS = "encounter_class"
_ENCOUNTER_TYPES = {
    "acute inpatient": ("IMP", "ACUTE"),
    "emergency department": ("EMER",),
    "office visit": ("AMB",),
    "home health": ("HH",),
    "telehealth": ("VR",),
}


def choose(concept: str, systems: Sequence[str]) -> Columns:
    """A step that names the concept's best coding `coded`."""
    return {"coded": f"chosen({concept}, {list(systems)})"}


def _choose_icd(concept: str, icd: Sequence[str], *others: str) -> Columns:
    return {"coded": f"chosen_icd({concept}, {[*icd, 'icd-10', *others]}, '{icd[0]}')"}


def source_code(system_column: str, concept: str) -> Columns:
    return {
        "coded": "coded",
        system_column: "coded.system",
        "source_code": "coded.code",
        "source_description": f"coalesce(coded.display, {concept}.text)",
    }


def _icd_facts(systems: Sequence[str]) -> Columns:
    usable = f"main.code_system in {tuple(systems)} and main._reason is null"
    return {
        "code_system": f"if({usable}, main.code_system, null)",
        "code": f"if({usable}, main.source_code, null)",
    }


def _ub04(concept: str) -> str:
    """HL7's own codes for these are words, which the UB-04 columns do not allow."""
    return f"code_in({concept}, '(?i)nubc|113883\\.6\\.301')"


_TYPE_CASES = " ".join(
    f"when '{code}' then '{name}'" for name, codes in _ENCOUNTER_TYPES.items() for code in codes
)
_ENCOUNTER = ResourceMapping(
    "Encounter",
    "encounter",
    shape(
        "status",
        subject=REFERENCE,
        period=PERIOD,
        participant=[shape(type=[CONCEPT], individual=REFERENCE)],
        serviceProvider=REFERENCE,
        reasonCode=[CONCEPT],
        diagnosis=[shape("rank", condition=REFERENCE)],
        hospitalization=shape(admitSource=CONCEPT, dischargeDisposition=CONCEPT),
    )
    | {"class": CODING},
    dropped=statuses("cancelled", "planned"),
    steps=[
        {
            **_choose_icd("r.reasonCode[1]", ICD_DIAGNOSES),
            "attending": """coalesce(
                list_filter(r.participant, lambda one: has_code(one.type, ['atnd']))[1],
                list_filter(r.participant, lambda one: has_code(one.type, ['pprf']))[1],
                list_filter(r.participant, lambda one: not has_code(one.type, ['ref', 'esc']))[1]
            ).individual""",
            "principal": """coalesce(
                list_filter(r.diagnosis, lambda one: one.rank = '1')[1],
                if(len(r.diagnosis) = 1, r.diagnosis[1], null)
            ).condition""",
        }
    ],
    columns={
        "encounter_id": "_id",
        "encounter_type": f"case upper(r.class.code) {_TYPE_CASES} end",
        ENCOUNTER_CLASS: "r.class.code",
        "encounter_start_date": "r.period.start",
        "encounter_end_date": "r.period.end",
        "admit_source_code": _ub04("r.hospitalization.admitSource"),
        "discharge_disposition_code": (
            f"padded({_ub04('r.hospitalization.dischargeDisposition')}, 2)"
        ),
        "coded": "coded",
        "reason_system": "if(coded.rank < 99, coded.system, null)",
        "reason_code": "if(coded.rank < 99, coded.code, null)",
    },
    references={
        "patient": CONTEXT["patient"],
        "clinician": ("attending", "Practitioner"),
        "facility": ("r.serviceProvider", "Organization"),
        "diagnosis": ("principal", "Condition"),
    },
    linked={
        "attending_provider_id": f"coalesce({PRACTITIONER_ID}, {npi_of('clinician')})",
        "attending_provider_name": name_of("clinician"),
        "facility_npi": npi_of("facility"),
        "facility_name": name_of("facility"),
        "primary_diagnosis_code_type": "coalesce(diagnosis.code_system, main.reason_system)",
        "primary_diagnosis_code": "coalesce(diagnosis.code, main.reason_code)",
    },
)


def _actor(kind: str) -> str:
    return f"first({id_of('actor', kind)} order by place) filter ({id_of('actor', kind)} <> '')"


# The patient, the clinician and the place are all participants, told apart by what they lead to.
_APPOINTMENT = ResourceMapping(
    "Appointment",
    "appointment",
    shape(
        "status start end minutesDuration description",
        appointmentType=CONCEPT,
        serviceType=[CONCEPT],
        reasonCode=[CONCEPT],
        cancelationReason=CONCEPT,
        participant=[shape(actor=REFERENCE)],
    ),
    {
        "appointment_id": "_id",
        "start_datetime": "r.start",
        "end_datetime": "r.end",
        "duration": "r.minutesDuration",
        "type": "coalesce(wording(r.appointmentType), wording(r.serviceType[1]))",
        "status": "r.status",
        "reason": "coalesce(wording(r.reasonCode[1]), r.description)",
        "cancellation_reason": "wording(r.cancelationReason)",
        "actors": """list_transform(
            r.participant, lambda one: {key: reference_key(one.actor, _scope, 'Patient')})""",
    },
    listed_keys="list_transform(actors, lambda one: one.key)",
    joins=f"""left join (
        select _id, {_actor("Patient")} as patient_id, {_actor("Location")} as location_id,
            {_actor("Practitioner")} as practitioner_id
        from (
            select _id, unnest(actors) as actor_reference, generate_subscripts(actors, 1) as place
            from "Appointment for appointment" where _reason is null
        ) as main
        left join (
            select key, type, id from link where type = 'Patient'
            union all select key, type, id from fact
        ) as actor on actor.key = main.actor_reference.key
        group by _id
    ) as actors on actors._id = main._id""",
    linked={name: f"actors.{name}" for name in ("patient_id", "practitioner_id", "location_id")},
)

_CONDITION = ResourceMapping(
    "Condition",
    "condition",
    shape(
        "recordedDate onsetDateTime abatementDateTime",
        **SUBJECT,
        **dict.fromkeys(("code", "clinicalStatus", "verificationStatus"), CONCEPT),
        **dict.fromkeys(("onsetPeriod", "abatementPeriod"), PERIOD),
        category=[CONCEPT],
    ),
    dropped={
        "entered in error": "has_code([r.verificationStatus], ['entered-in-error'])",
        "refuted": "has_code([r.verificationStatus], ['refuted'])",
    },
    steps=[_choose_icd("r.code", ICD_DIAGNOSES, "snomed-ct")],
    columns={
        "source_condition_id": "_id",
        **source_code("code_system", "r.code"),
        "code_system": "if(coded.rank < 99, coded.system, 'unknown')",
        "recorded_date": "r.recordedDate",
        "onset_date": "coalesce(r.onsetDateTime, r.onsetPeriod.start)",
        "resolved_date": (
            "coalesce(r.abatementDateTime, r.abatementPeriod.end, r.abatementPeriod.start)"
        ),
        "status": "any_code(r.clinicalStatus)",
        "condition_type": """if(has_code(r.category, ['problem-list-item']), 'problem',
            any_code(r.category[1]))""",
    },
    references=CONTEXT,
    facts=_icd_facts(ICD_DIAGNOSES),
)

_PERFORMERS = [shape(actor=REFERENCE)]
_PROCEDURE = ResourceMapping(
    "Procedure",
    "procedure",
    shape(
        "status performedDateTime",
        **SUBJECT,
        code=CONCEPT,
        performedPeriod=PERIOD,
        performer=_PERFORMERS,
    ),
    dropped={**statuses("not-done"), "planned": "r.status = 'preparation'"},
    steps=[_choose_icd("r.code", ICD_PROCEDURES, "hcpcs", "snomed-ct")],
    columns={
        "source_procedure_id": "_id",
        **source_code("code_system", "r.code"),
        "procedure_date": (
            "coalesce(r.performedDateTime, r.performedPeriod.start, r.performedPeriod.end)"
        ),
    },
    references={**CONTEXT, "clinician": ("r.performer[1].actor", "Practitioner")},
    linked={"practitioner_id": PRACTITIONER_ID},
    facts=_icd_facts(ICD_PROCEDURES),
)

_IMMUNIZATION = ResourceMapping(
    "Immunization",
    "immunization",
    shape(
        "status occurrenceDateTime occurrenceString lotNumber",
        **dict.fromkeys(("patient", "encounter", "location"), REFERENCE),
        **dict.fromkeys(("vaccineCode", "statusReason", "site", "route"), CONCEPT),
        doseQuantity=QUANTITY,
        performer=_PERFORMERS,
    ),
    steps=[choose("r.vaccineCode", ("cvx", "ndc"))],
    columns={
        "immunization_id": "_id",
        **source_code("source_code_type", "r.vaccineCode"),
        "status": "r.status",
        "status_reason": "coalesce(any_code(r.statusReason), r.statusReason.text)",
        "occurrence_date": "coalesce(r.occurrenceDateTime, as_date(r.occurrenceString)::varchar)",
        "source_dose": "r.doseQuantity.value || coalesce(' ' || r.doseQuantity.unit, '')",
        "lot_number": "r.lotNumber",
        "body_site": "coalesce(code_in(r.site, 'ActSite'), wording(r.site))",
        "route": "coalesce(code_in(r.route, 'RouteOfAdministration'), wording(r.route))",
    },
    references={
        **CONTEXT,
        "patient": ("r.patient", "Patient"),
        "clinician": ("r.performer[1].actor", "Practitioner"),
        "site": ("r.location", "Location"),
    },
    linked={"practitioner_id": PRACTITIONER_ID, "location_id": id_of("site", "Location")},
)

MAPPINGS = (_CONDITION, _PROCEDURE, _ENCOUNTER, _APPOINTMENT, _IMMUNIZATION)
