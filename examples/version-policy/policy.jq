# True if version 0.x of the UDS provider made the plan, from whichever registry.
# A version that is missing or null, as under dev_overrides, does not pass.
[.provider_versions // {} | to_entries[] | select(.key | endswith("/defenseunicorns/uds")) | .value]
| length > 0 and all(. != null and startswith("0."))
