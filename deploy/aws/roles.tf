data "aws_caller_identity" "this" {}
data "aws_partition" "this" {}
data "aws_region" "this" {}

locals {
  account   = data.aws_caller_identity.this.account_id
  partition = data.aws_partition.this.partition
  issuer    = regex("oidc-provider/(.+)$", var.oidc_provider_arn)[0]

  policies = {
    for name in ["read", "job", "flink", "destroyer", "signer"] :
    name => templatefile("${path.module}/policies/${name}.json", {
      deployment     = var.deployment
      kms            = "arn:${local.partition}:kms:${data.aws_region.this.region}:${local.account}"
      bucket         = aws_s3_bucket.locked.arn
      flink_bucket   = aws_s3_bucket.flink.arn
      signing_key    = aws_kms_key.signing.arn
      destroyer_role = aws_iam_role.power["destroyer"].arn
      signer_role    = aws_iam_role.power["signer"].arn
    })
  }
}

resource "aws_iam_role" "job" {
  name = "${var.deployment}-job"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = concat(
      [{
        Effect    = "Allow"
        Action    = "sts:AssumeRoleWithWebIdentity"
        Principal = { Federated = var.oidc_provider_arn }
        Condition = {
          StringEquals = {
            "${local.issuer}:aud" = "sts.amazonaws.com"
            "${local.issuer}:sub" = "system:serviceaccount:${var.service_account}"
          }
        }
      }],
      [for arn in var.operators : { Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = arn } }],
    )
  })
}

resource "aws_iam_role_policy" "job" {
  for_each = toset(["read", "job", "flink"])

  name   = each.key
  role   = aws_iam_role.job.id
  policy = local.policies[each.key]
}

# Destroying and signing: only the job may assume these, and each can be withdrawn on its own.
resource "aws_iam_role" "power" {
  for_each = toset(["destroyer", "signer"])

  name = "${var.deployment}-${each.key}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = aws_iam_role.job.arn } }]
  })
}

resource "aws_iam_role_policy" "power" {
  for_each = aws_iam_role.power

  name   = each.key
  role   = each.value.id
  policy = local.policies[each.key]
}

resource "aws_iam_policy" "read" {
  name        = "${var.deployment}-read"
  description = "Opens memories and issues certificates. It cannot write, sign or destroy."
  policy      = local.policies["read"]
}
