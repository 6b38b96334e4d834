from tests.support.rows import fill, professional, span

SCRIPT = '<script>alert("x")</script>'
FORMULA = "=1+1"
HELD = "birch"
PERSON = {"person_id": "PERSON-7781", "member_id": "MEMBER-7781"}
UNENROLLED_PAID = {SCRIPT: 300, FORMULA: 9000, HELD: 4100}


def inputs(*, repeat_a_key=False):
    """Each source has one member, enrolled in January and February, and a claim in March.

    `FORMULA` has ten more without that claim, so that its months can be charted.
    """
    tables = {"eligibility": [], "medical_claim": [], "pharmacy_claim": []}
    for source, paid in UNENROLLED_PAID.items():
        own = {**PERSON, "data_source": source}
        tables["eligibility"].append(span("1/1", "2/29", first_name="Zelda", **own))
        tables["pharmacy_claim"].append(fill("CLAIM-7781", "1/9", paid_amount=20, **own))
        tables["medical_claim"] += [
            professional("CLAIM-7782", "2/5", paid_amount=50, **own),
            professional("CLAIM-7783", "3/5", paid_amount=paid, **own),
        ]
    if repeat_a_key:
        tables["medical_claim"].append(tables["medical_claim"][-2])
    for n in range(10):
        own = {"person_id": f"PERSON-{n}", "member_id": f"MEMBER-{n}", "data_source": FORMULA}
        tables["eligibility"].append(span("1/1", "2/29", **own))
        tables["pharmacy_claim"].append(fill(f"CLAIM-F{n}", "1/9", paid_amount=20, **own))
        tables["medical_claim"].append(professional(f"CLAIM-P{n}", "2/5", paid_amount=50, **own))
    return tables
