"""The type of each section of a record. After a change, run scripts/write-record-schema."""
