"""What users do beside a run: draft, explain, compare, report, export, accept."""
