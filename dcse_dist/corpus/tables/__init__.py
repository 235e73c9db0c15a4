"""Documents that are the rows of a table: CSV, JSON, Parquet, Arrow and workbooks."""
