"""Whether a source can be trusted: monitors, the gate, reconciliation and impact."""
