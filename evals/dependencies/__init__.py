"""The dependency check beside deptry, depcheck and knip, on published projects."""
