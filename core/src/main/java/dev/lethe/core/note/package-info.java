/** C2SP signed notes, their keys, and the checkpoints that are signed with them. */
package dev.lethe.core.note;
