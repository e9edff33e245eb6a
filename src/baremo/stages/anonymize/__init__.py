"""`baremo anonymize`: masks a file line by line, or reports what is taken for names."""
