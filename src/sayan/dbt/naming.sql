{# dbt prefers a package's own naming macros to the project's, for that package's models. #}

{% macro generate_schema_name(custom_schema_name, node) -%}
  {{ the_tuva_project.sayan_places()[node.name][0] }}
{%- endmacro %}

{% macro generate_alias_name(custom_alias_name, node) -%}
  {{ the_tuva_project.sayan_places()[node.name][1] }}
{%- endmacro %}

{% macro generate_database_name(custom_database_name, node) -%}
  {{ target.database }}
{%- endmacro %}
