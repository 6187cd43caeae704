terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "QUEUE_NAME" {
  type = string
}

resource "aws_sqs_queue" "queue" {
  name = var.QUEUE_NAME
}

output "QUEUE_URL" {
  value = aws_sqs_queue.queue.url
}
