variable "deployment" {
  description = "This installation's name. It prefixes the roles and tags the root keys."
  type        = string
  default     = "lethe"

  validation {
    condition     = can(regex("^[a-z0-9-]{1,54}$", var.deployment))
    error_message = "Use 1 to 54 of a-z, 0-9 and '-'."
  }
}

variable "bucket" {
  description = "The name of the locked bucket. Flink's checkpoints get another, ending in -flink."
  type        = string
}

variable "retention_days" {
  description = "How long each object is locked. Nobody, not even AWS, can shorten a lock."
  type        = number

  validation {
    condition     = var.retention_days >= 1 && floor(var.retention_days) == var.retention_days
    error_message = "Give a whole number of days, at least 1."
  }
}

variable "oidc_provider_arn" {
  description = "The EKS cluster's OpenID Connect provider."
  type        = string
}

variable "service_account" {
  description = "The job's Kubernetes service account, as namespace:name."
  type        = string
  default     = "lethe:flink"
}

variable "operators" {
  description = "ARNs that may assume the job's role, for lethe migrate, restore, destroy and renew-locks."
  type        = list(string)
  default     = []
}
