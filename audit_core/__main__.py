from audit_core.cli import main

main(prog_name="rater-audit")
