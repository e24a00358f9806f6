# The signed log and the keyring exports. Lethe locks each object as it writes it.
resource "aws_s3_bucket" "locked" {
  bucket              = var.bucket
  object_lock_enabled = true

  lifecycle {
    prevent_destroy = true
  }
}

# Checkpoints, savepoints and HA metadata, which Flink must be able to delete.
resource "aws_s3_bucket" "flink" {
  bucket = "${var.bucket}-flink"
}

resource "aws_s3_bucket_public_access_block" "all" {
  for_each = { locked = aws_s3_bucket.locked.id, flink = aws_s3_bucket.flink.id }

  bucket                  = each.value
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_policy" "locked" {
  bucket = aws_s3_bucket.locked.id
  policy = templatefile("${path.module}/policies/bucket.json", {
    bucket   = aws_s3_bucket.locked.arn
    job_role = aws_iam_role.job.arn
    # A renewal rounds up to the next midnight.
    longest_lock_days = var.retention_days + 2
  })
}
