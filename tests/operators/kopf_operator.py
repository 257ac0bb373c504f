"""Cleans up after Buckets, on kopf. `spec.cleanup` says how that goes."""

import asyncio

import kopf


@kopf.on.delete("storage.acme.test", "v1", "buckets")
async def empty_bucket(spec, logger, **_):
    if spec["cleanup"] == "fails":
        raise kopf.TemporaryError("the storage API answered 503: maintenance window", delay=1)
    for done in range(1, 100000 if spec["cleanup"] == "slow" else 4):
        logger.info(f"Emptying the bucket: {done} of 100000 objects")
        await asyncio.sleep(1)
