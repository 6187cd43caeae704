variable "QUEUE_NAME" {
  type = string
}

output "name" {
  value = var.QUEUE_NAME
}
