"""FHIR R4, after the HL7 guide for continuous glucose monitoring."""
