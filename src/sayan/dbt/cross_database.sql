{# What Tuva's macros for all warehouses mean on DuckDB. Callers may name the arguments. #}

{% macro try_to_cast_date(column_name, date_format='YYYY-MM-DD') -%}
  try_cast({{ column_name }} as date)
{%- endmacro %}

{% macro try_to_cast_datetime(column_name) -%}
  try_cast({{ column_name }} as timestamp)
{%- endmacro %}

{% macro try_to_cast_int(column_name) -%}
  try_cast({{ column_name }} as integer)
{%- endmacro %}

{% macro date_part(datepart, date) -%}
  date_part({{ dbt.string_literal(datepart) }}, {{ date }})
{%- endmacro %}

{% macro year_month(date_column) -%}
  strftime(cast({{ date_column }} as date), '%Y%m')
{%- endmacro %}

{% macro yyyymm(date) -%}
  {{ the_tuva_project.year_month(date) }}
{%- endmacro %}

{% macro apply_regex(column_name, regex) -%}
  regexp_matches({{ column_name }}, {{ dbt.string_literal(regex) }})
{%- endmacro %}

{# Null if any part is. #}
{% macro concat_custom(fields) -%}
  {{ dbt.concat(fields) }}
{%- endmacro %}

{% macro concat_strings(args) -%}
  {{ dbt.concat(args) }}
{%- endmacro %}

{% macro length(col) -%}
  length({{ col }})
{%- endmacro %}

{% macro ltrim(column_name, trimstr) -%}
  ltrim({{ column_name }}, {{ dbt.string_literal(trimstr) }})
{%- endmacro %}

{% macro substring(string, start, length) -%}
  substring({{ string }}, {{ start }}, {{ length }})
{%- endmacro %}

{# Null only if both are. #}
{% macro least(a, b) -%}
  least({{ a }}, {{ b }})
{%- endmacro %}

{% macro quote_column(column_name) -%}
  {{ column_name }}
{%- endmacro %}

{% macro column_ref(relation_alias, column_name) -%}
  {{ relation_alias }}.{{ column_name }}
{%- endmacro %}

{% macro varchar() -%}
  varchar
{%- endmacro %}

{% macro limit_zero() -%}
  limit 0
{%- endmacro %}
