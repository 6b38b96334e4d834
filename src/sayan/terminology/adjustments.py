"""Where a downloaded set's rows differ from those of the published file."""

from sayan.sql.quoting import parquet_rows
from sayan.terminology.bundled import BUNDLE
from sayan.terminology.code_set import CodeSet

_SHORTEST_PREFIX = 3
_LONGEST_CODE = 7


def adjusted(code_set: CodeSet, query: str) -> str:
    if "medical_surgical" in code_set.columns:
        kind = "if(medical_surgical = 'Surgical', 'P', medical_surgical)"
        return f"select * replace ({kind} as medical_surgical) from ({query})"
    match code_set.name:
        case "chronic_conditions__codes":
            return f"select * from ({query}) where code_system is distinct from 'HCC'"
        case "ccsr__dxccsr_categories" | "ccsr__prccsr_categories":
            return _one_row_per_code(code_set, query)
        case "readmissions__icd_10_cm_to_ccs":
            return _with_later_diagnoses(query)
    return query


def _one_row_per_code(code_set: CodeSet, query: str) -> str:
    """A map spells out a category on each of its rows, and not always alike."""
    code = code_set.columns[0]
    return f"select distinct on ({code}) * from ({query}) where trim({code}) <> '' order by all"


def _with_later_diagnoses(query: str) -> str:
    """AHRQ no longer updates CCS, so a code that is newer than the map follows its relatives.

    They are the mapped codes that share its longest prefix, and they must all agree.
    """
    return f"""
        with published as ({query}),
        diagnosis as (from {parquet_rows(BUNDLE / "icd_10_cm.parquet")}),
        later as (
            select icd_10_cm from diagnosis
            where valid_from > (
                select max(valid_from) from diagnosis semi join published using (icd_10_cm)
            )
        ),
        family as (
            select
                left(icd_10_cm, width) as prefix,
                min(ccs_diagnosis_category) as category,
                category = max(ccs_diagnosis_category) as agrees
            from published, generate_series({_SHORTEST_PREFIX}, {_LONGEST_CODE}) as widths(width)
            group by prefix
        )
        select * from published
        union all by name
        select icd_10_cm, arg_max(category, width) as ccs_diagnosis_category
        from later
        cross join generate_series({_SHORTEST_PREFIX}, {_LONGEST_CODE}) as widths(width)
        join family on prefix = left(icd_10_cm, width)
        group by icd_10_cm
        having arg_max(agrees, width)
    """
