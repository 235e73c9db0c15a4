"""What analysts read: rules, queries, the report and exports."""
