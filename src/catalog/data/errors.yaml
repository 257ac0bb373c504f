# Errors that clouds commonly give a controller that cleans up. The first that fits is taken.
# `says`: any of these is in the message. `vendor`: so is any of these, or it is in the finalizer or the API group.
# `holds`: someone wanted it so. `{thing}` is what is being deleted.
- says: [ResourceGroupNotFound]
  means: Azure cannot find the resource group of its {thing}
  fix: Recreate the empty resource group, or confirm in Azure that the {thing} went with it and release the object.
- says: [ScopeLocked]
  means: an Azure delete lock covers its {thing}
  fix: Lift the lock that the error names, if it was not meant for this. `az lock list` shows it.
- says: [AADSTS]
  means: the controller's Azure credentials are expired or wrong
  fix: Renew the cluster identity's credentials.
- says: [PublicIPAddressCannotBeDeleted, InUseByPrivateLinkService, LoadBalancerInUse, InUseSubnetCannotBeDeleted]
  means: something else in Azure still uses its {thing}
  fix: Detach the resource that the error names.
- says: [NoCredentialProviders, WebIdentityErr, failed to refresh cached credentials, InvalidClientTokenId, AssumeRoleWithWebIdentity]
  means: the controller has no working AWS credentials
  fix: Restore the IAM role of the controller's ServiceAccount, and check that role's trust policy.
- says: [ExpiredToken]
  vendor: [aws, amazon]
  means: the controller has no working AWS credentials
  fix: Restore the IAM role of the controller's ServiceAccount, and check that role's trust policy.
- says: [deletion protection, deletion_protection, DeletionProtection]
  holds: true
  means: deletion protection is on for its {thing}
  fix: Someone protected it on purpose. Only if it really should go, turn deletion protection off.
- says: [BucketNotEmpty]
  means: its bucket still holds data
  fix: To keep the bucket, release the object. Emptying the bucket destroys its data for good, so do that only if you mean to.
- says: [TooManyTargetGroups, TooManyLoadBalancers, TooManyRules, RulesPerSecurityGroupLimitExceeded]
  vendor: [aws, amazon]
  means: an AWS quota stops the controller before it gets to the deletion
  fix: Raise that quota, or remove what exceeds it.
- says: [resourceInUseByAnotherResource, is already being used by]
  means: something else in Google Cloud still uses its {thing}
  fix: Take it out of the resource that the error names.
- says: [ResourceInUse, DependencyViolation]
  vendor: [aws, amazon]
  means: something else in AWS still uses its {thing}
  fix: Find what depends on the resource that the error names, and detach it.
- says: [oauth2.googleapis.com, "googleapi: Error 401"]
  means: the controller's Google Cloud credentials are not accepted
  fix: Restore or re-enable its service account.
- says: ["googleapi: Error 404"]
  means: Google Cloud cannot find its {thing}, and the controller takes that for a failure
  fix: Confirm in Google Cloud that it is gone, then release the object.
- says: [Throttling, RequestLimitExceeded, rateLimitExceeded, TooManyRequests]
  means: the cloud is throttling the controller
  fix: Wait, or find what else is using up the account's API rate.
- says: [UnauthorizedOperation, AccessDenied]
  vendor: [aws, amazon]
  means: AWS refuses to delete its {thing}
  fix: Allow the call that the error names in the IAM policy of the controller's role.
- says: ["googleapi: Error 403"]
  means: Google Cloud refuses to delete its {thing}
  fix: Check the controller's service account. Google Cloud can also answer 403 for something that is already gone.
- says: [Blocking deletion while]
  holds: true
  means: it is still in use
  fix: Finish deleting what uses it.
