"""Results as files to hand on: records, pictures, marked-up sheets, reports, legends and graphs."""
