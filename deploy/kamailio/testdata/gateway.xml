<?xml version="1.0" encoding="UTF-8"?>
<!-- A template for the type call in rig_test.go. -->
{{define "reply"}}
      Record-Route:[$route]
      [last_From:]
      To: <sip:callee@[local_ip]>;tag=gateway[pid]
      [last_Call-ID:]
      Contact: <sip:callee@[local_ip]:[local_port]>
      Content-Length: 0
{{- end}}
<scenario name="gateway">
  <recv request="INVITE" rrs="true">
    <action>
      <ereg search_in="hdr" header="Via:" occurrence="1" regexp=".*" assign_to="proxy"/>
      <ereg search_in="hdr" header="Via:" occurrence="2" regexp=".*" assign_to="caller"/>
      <ereg search_in="hdr" header="Record-Route:" regexp=".*" assign_to="route"/>
    </action>
  </recv>
  {{if or .Rings .Cancels}}
  <send><![CDATA[
      SIP/2.0 180 Ringing
      CSeq: 1 INVITE
      Via:[$proxy]
      Via:[$caller]
      {{- template "reply"}}
  ]]></send>
  {{end}}

  {{if .Pracks}}
  <recv request="PRACK"/>
  <send><![CDATA[
      SIP/2.0 200 OK
      [last_CSeq:]
      [last_Via:]
      {{- template "reply"}}
  ]]></send>
  {{end}}

  {{if .Cancels}}
  <recv request="CANCEL"/>
  <send><![CDATA[
      SIP/2.0 200 OK
      [last_CSeq:]
      [last_Via:]
      {{- template "reply"}}
  ]]></send>
  {{else}}
  <pause milliseconds="{{.Rings.Milliseconds}}"/>
  {{end}}

  <send {{if not (or .AckAfter .NeverAcks)}}retrans="500"{{end}}><![CDATA[
      SIP/2.0 {{or .Fails "200 OK"}}
      CSeq: 1 INVITE
      Via:[$proxy]
      Via:[$caller]
      {{- template "reply"}}
  ]]></send>
  {{if not .NeverAcks}}<recv request="ACK"/>{{end}}

  {{if .CalleeTalks}}
  <pause milliseconds="{{.CalleeTalks.Milliseconds}}"/>
  <send retrans="500"><![CDATA[
      BYE [next_url] SIP/2.0
      Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]
      From: <sip:callee@[local_ip]>;tag=gateway[pid]
      To: <sip:caller@[local_ip]>;tag=caller
      Call-ID: [call_id]
      [routes]
      Max-Forwards: 70
      CSeq: 1 BYE
      Content-Length: 0
  ]]></send>
  <recv response="200"/>
  {{else if not .Fails}}
  <recv request="BYE"/>
  <send><![CDATA[
      SIP/2.0 200 OK
      [last_CSeq:]
      [last_Via:]
      {{- template "reply"}}
  ]]></send>
  {{end}}
</scenario>
