{# The macros of Tuva's that connectors call for its variables and seeds. #}

{% macro tuva_boolean_var(name, default=false) %}
  {%- set value = var(name, default) -%}
  {%- if value is not boolean -%}
    {%- do exceptions.raise_compiler_error(name ~ " must be true or false, without quotes.") -%}
  {%- endif -%}
  {%- do return(value) -%}
{% endmacro %}

{# Fills a seed from a local copy of the bucket, where Tuva would download. #}
{% macro load_seed(uri, pattern, compression=false, headers=false, null_marker=false) %}
  {%- if execute -%}
    {%- set files = var('tuva_seed_duckdb_storage_root', '.') ~ '/' ~ uri ~ '/' ~ pattern ~ '*' -%}
    {%- set quoted = "'" ~ files | replace("'", "''") ~ "'" -%}
    {%- if not run_query('select 1 from glob(' ~ quoted ~ ')').rows | length -%}
      {%- do exceptions.raise_compiler_error(
        "No file matches " ~ files ~ ", and Sayan downloads nothing. Copy the bucket's files"
        ~ " there, or set tuva_seed_duckdb_storage_root to the folder that has them."
      ) -%}
    {%- endif -%}
    insert into {{ this }}
    select * from read_csv(
      {{ quoted }}, auto_detect = false, header = {{ 'true' if headers else 'false' }},
      delim = ',', quote = '"', escape = '"',
      compression = '{{ "gzip" if compression else "auto" }}',
      nullstr = [''{% if null_marker %}, '\N'{% endif %}],
      columns = {
        {%- for column in adapter.get_columns_in_relation(this) -%}
          'field_{{ loop.index }}': 'varchar'{{ ', ' if not loop.last }}
        {%- endfor -%}
      }
    )
  {%- endif -%}
{% endmacro %}
