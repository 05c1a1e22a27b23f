"""What the report and `svmens predict` compute. Nothing here renders output.

`tasks` holds what differs between classification and regression. An evaluation runs `loading` →
`structure` → `splitters` → `cross_validation` → `metrics` and `inspection`. `prediction` fits on
every row.
"""
