variable "QUEUE_NAME" {}
