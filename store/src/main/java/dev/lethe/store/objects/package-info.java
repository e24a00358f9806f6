/** Write-once objects, in a local folder or an S3 bucket with Object Lock. */
package dev.lethe.store.objects;
